package access

import "context"

// FirstWorkspace is the name of the workspace that a new installation gets.
const FirstWorkspace = "default"

// Bootstrap gives a new installation its first workspace and key, and returns the
// key's secret. Once there is any workspace it does nothing, and returns "".
func (s *Store) Bootstrap(ctx context.Context) (string, error) {
	all, err := s.Workspaces(ctx)
	if err != nil || len(all) > 0 {
		return "", err
	}
	w, err := s.CreateWorkspace(ctx, FirstWorkspace)
	if err != nil {
		return "", err
	}
	key, err := s.CreateKey(ctx, w, "first key", DefaultScopes())
	return key.Secret, err
}
