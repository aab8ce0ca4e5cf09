package access

import (
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
)

// Role is a user's standing in one workspace. It caps what any of the user's credentials can do there.
type Role string

// The roles, from the highest.
const (
	RoleOwner  Role = "owner"
	RoleAdmin  Role = "admin"
	RoleEditor Role = "editor"
	RoleViewer Role = "viewer"
)

// ParseRole reads a role's name.
func ParseRole(name string) (Role, error) {
	roles := []Role{RoleOwner, RoleAdmin, RoleEditor, RoleViewer}
	if role := Role(strings.ToLower(strings.TrimSpace(name))); slices.Contains(roles, role) {
		return role, nil
	}
	return "", fault.New(fault.InvalidArguments, "unknown role %q; the roles are %v", name, roles)
}

// Allows reports whether the role may use a scope. A credential with no user has no role, and no cap.
func (r Role) Allows(s Scope) bool {
	switch r {
	case "", RoleOwner, RoleAdmin:
		return true
	case RoleEditor:
		return s != Admin
	default:
		// A plan may cost the workspace a fee, so running one is not reading.
		return strings.HasSuffix(string(s), ":read")
	}
}
