package cursor

// Anonymous is the argument by which a caller without a credential shows which plans are its own.
type Anonymous struct {
	AnonymousClientID string `json:"anonymous_client_id,omitzero" arg:"hidden"`
}

// ClaimedID returns the id that the call carries.
func (a Anonymous) ClaimedID() string { return a.AnonymousClientID }
