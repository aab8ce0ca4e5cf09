package pricing

// Tokens counts what a model read and wrote. Input excludes both cache counts.
type Tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite int64 `json:"cache_write_tokens,omitempty"`
}

// Plus adds two counts.
func (t Tokens) Plus(o Tokens) Tokens {
	return Tokens{t.Input + o.Input, t.Output + o.Output, t.CacheRead + o.CacheRead, t.CacheWrite + o.CacheWrite}
}

// Usage is what one piece of work consumed. The zero value means that nothing was reported.
type Usage struct {
	Model  string `json:"model,omitempty"`
	Tokens Tokens `json:"tokens,omitzero"`
	// Cost is the host's own figure. It replaces the catalog's when it is above zero.
	Cost       Micros `json:"cost,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
}

// Ladder names a host's models. Only Frontier is always set.
type Ladder struct {
	Nano     string `json:"nano,omitempty"`
	Small    string `json:"small,omitempty"`
	Frontier string `json:"frontier"`
}
