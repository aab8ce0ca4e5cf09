package access

import (
	"context"
	"slices"

	"github.com/elis-mcp/elis/internal/fault"
)

// FirstWorkspace is the name of the workspace that a new installation gets.
const FirstWorkspace = "default"

// Bootstrap gives a new installation its first workspace and key, and returns the
// key's secret. Once anyone has a workspace it does nothing, and returns "".
func (s *Store) Bootstrap(ctx context.Context) (string, error) {
	all, err := s.Workspaces(ctx)
	if err != nil || slices.ContainsFunc(all, func(w Workspace) bool { return w.Name != anonymousName }) {
		return "", err
	}
	w, err := s.CreateWorkspace(ctx, FirstWorkspace)
	if err != nil {
		return "", err
	}
	key, err := s.CreateKey(ctx, w, "first key", DefaultScopes())
	return key.Secret, err
}

// localOwner stands for whoever runs the server. No provider can vouch for the address, so only a link signs it in.
const localOwner = "owner@localhost"

// Owner returns a workspace's earliest owner. A workspace that has none gets the local owner.
func (s *Store) Owner(ctx context.Context, w Workspace) (User, error) {
	members, err := s.Members(ctx, w)
	if err != nil {
		return User{}, err
	}
	for _, m := range members {
		if m.Role == RoleOwner {
			return m.User, nil
		}
	}
	u, err := s.User(ctx, localOwner)
	if fault.Is(err, fault.NotFound) {
		return s.CreateUser(ctx, localOwner, w, RoleOwner)
	}
	if err != nil {
		return User{}, err
	}
	return u, s.SetMember(ctx, w, u, RoleOwner)
}
