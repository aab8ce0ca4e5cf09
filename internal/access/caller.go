package access

import "slices"

// Caller is who a request acts for. Every credential resolves to one before any tool runs.
type Caller struct {
	Workspace Workspace
	// Owner marks what belongs to this caller alone. It is empty for a service
	// key, whose plans belong to the workspace.
	Owner string
	// Subject is what the rate limit counts by.
	Subject string
	Scopes  []Scope
}

// Can reports whether the credential carries a scope.
func (c Caller) Can(s Scope) bool { return slices.Contains(c.Scopes, s) }
