package access

import (
	"slices"
	"strings"
	"unicode"

	"github.com/elis-mcp/elis/internal/fault"
)

// Scope is one thing that a credential may do.
type Scope string

// The scopes that code checks by name.
const (
	TokenSaver Scope = "token_saver"
	UsageWrite Scope = "usage:write"
	Admin      Scope = "admin"
)

// DefaultScopes is every scope but Admin.
func DefaultScopes() []Scope {
	return []Scope{
		TokenSaver, UsageWrite, "kb:read", "documents:write", "graph:write", "sources:read", "sources:write",
		"governance:read", "governance:propose", "governance:write", "data:read", "data:execute", "data:write",
		"evals:read", "evals:write", "agents:read", "agents:run", "agents:approve",
	}
}

// ParseScopes reads scope names that are separated by commas or spaces.
func ParseScopes(list string) ([]Scope, error) {
	known := append(DefaultScopes(), Admin)
	var scopes []Scope
	for name := range strings.FieldsFuncSeq(strings.ToLower(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !slices.Contains(known, Scope(name)) {
			return nil, fault.New(fault.InvalidArguments, "unknown scope %q; the scopes are %v", name, known)
		}
		if !slices.Contains(scopes, Scope(name)) {
			scopes = append(scopes, Scope(name))
		}
	}
	return scopes, nil
}

// JoinScopes writes scope names with a separator between them.
func JoinScopes(scopes []Scope, separator string) string {
	names := make([]string, len(scopes))
	for i, s := range scopes {
		names[i] = string(s)
	}
	return strings.Join(names, separator)
}
