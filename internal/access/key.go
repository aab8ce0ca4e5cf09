package access

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/google/uuid"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

const (
	serviceKeyPrefix = "eli_sk_"
	userKeyPrefix    = "eli_uk_"
)

// Key is a workspace's or a user's API key.
type Key struct {
	ID        uuid.UUID `json:"id"`
	Name      string    `json:"name"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	// Secret is known only when the key is made.
	Secret string `json:"key,omitempty" db:"-"`
}

func newKey(prefix, name string, scopes []Scope) (Key, error) {
	switch {
	case len(scopes) == 0:
		return Key{}, fault.New(fault.InvalidArguments, "a key needs at least one scope")
	case !printable(name, 200):
		return Key{}, fault.New(fault.InvalidArguments, "a key's name is at most 200 printable characters")
	}
	return Key{ID: uuid.New(), Name: name, Scopes: scopes, CreatedAt: time.Now().UTC().Truncate(time.Second), Secret: prefix + rand.Text()}, nil
}

// Keyring is the keys of one workspace or of one user.
type Keyring struct {
	store  *Store
	tenant uuid.UUID
	holder string
	prefix string
	// table and column say where the keys are, and live which of them still work.
	table, column, live string
}

// WorkspaceKeys returns a workspace's service keys, with the keys that were minted in it.
func (s *Store) WorkspaceKeys(w Workspace) Keyring {
	return Keyring{
		store: s, tenant: w.ID, holder: "workspace " + w.Name, prefix: serviceKeyPrefix,
		table: "api_keys", column: "workspace_id", live: "revoked_at IS NULL AND NOT any_revoked(workspace_id, ancestors)",
	}
}

// UserKeys returns the keys that act as a user, in each of the user's workspaces.
func (s *Store) UserKeys(u User) Keyring {
	return Keyring{store: s, tenant: u.ID, holder: u.Email, prefix: userKeyPrefix, table: "user_keys", column: "user_id", live: "revoked_at IS NULL"}
}

// Create mints a key.
func (r Keyring) Create(ctx context.Context, name string, scopes []Scope) (Key, error) {
	k, err := newKey(r.prefix, name, scopes)
	if err != nil {
		return k, err
	}
	return k, r.store.exec(ctx, r.tenant, "INSERT INTO "+r.table+" ("+r.column+", id, hash, name, scopes, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
		r.tenant, k.ID, HashSecret(k.Secret), k.Name, k.Scopes, k.CreatedAt)
}

// List returns the live keys.
func (r Keyring) List(ctx context.Context) ([]Key, error) {
	return postgres.Rows[Key](ctx, r.store.db, r.tenant, "SELECT id, name, scopes, created_at FROM "+r.table+" WHERE "+r.live+" ORDER BY created_at, id")
}

// Revoke ends a key, and the keys that it minted, from their next call on.
func (r Keyring) Revoke(ctx context.Context, id uuid.UUID) error {
	return r.store.change(ctx, r.tenant, fault.New(fault.NotFound, "%s has no key %s; see `elis key list`", r.holder, id),
		"UPDATE "+r.table+" SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1", id)
}

// CreateKey mints a service key.
func (s *Store) CreateKey(ctx context.Context, w Workspace, name string, scopes []Scope) (Key, error) {
	return s.WorkspaceKeys(w).Create(ctx, name, scopes)
}

// RevokeKey ends a service key.
func (s *Store) RevokeKey(ctx context.Context, w Workspace, id uuid.UUID) error {
	return s.WorkspaceKeys(w).Revoke(ctx, id)
}
