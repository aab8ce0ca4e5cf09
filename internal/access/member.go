package access

import (
	"context"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

// Member is a user as a workspace sees them.
type Member struct {
	User
	Role Role `json:"role"`
}

// Membership is a workspace as one of its users sees it.
type Membership struct {
	Workspace
	Role Role `json:"role"`
}

const upsertMember = `INSERT INTO memberships (workspace_id, user_id, role) VALUES ($1, $2, $3)
	ON CONFLICT (workspace_id, user_id) DO UPDATE SET role = excluded.role`

// SetMember adds a user to a workspace, or changes the user's role there.
func (s *Store) SetMember(ctx context.Context, w Workspace, u User, role Role) error {
	return s.exec(ctx, w.ID, upsertMember, w.ID, u.ID, role)
}

// RemoveMember takes a user out of a workspace. The user's tokens and minted keys for it end for good.
func (s *Store) RemoveMember(ctx context.Context, w Workspace, u User) error {
	return s.change(ctx, w.ID, fault.New(fault.NotFound, "%s is not a member of workspace %q; see `elis member list`", u.Email, w.Name),
		"DELETE FROM memberships WHERE user_id = $1", u.ID)
}

// Members lists a workspace's users, in the order in which they joined.
func (s *Store) Members(ctx context.Context, w Workspace) ([]Member, error) {
	return postgres.Rows[Member](ctx, s.db, w.ID, "SELECT id, email, role FROM current_members() ORDER BY joined_at, email")
}

// Memberships lists a user's workspaces.
func (s *Store) Memberships(ctx context.Context, u User) ([]Membership, error) {
	return postgres.Rows[Membership](ctx, s.db, postgres.NoTenant, "SELECT * FROM workspaces_of($1) ORDER BY name", u.ID)
}
