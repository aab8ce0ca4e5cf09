package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

const serviceKeyPrefix = "eli_sk_"

// Key is a workspace's API key.
type Key struct {
	ID        uuid.UUID `json:"id"`
	Name      string    `json:"name"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	// Secret is known only when the key is made.
	Secret string `json:"key,omitempty" db:"-"`
}

// hashSecret needs no salt or stretching: a secret is at least 128 random bits.
func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateKey mints a service key.
func (s *Store) CreateKey(ctx context.Context, w Workspace, name string, scopes []Scope) (Key, error) {
	if len(scopes) == 0 {
		return Key{}, fault.New(fault.InvalidArguments, "a key needs at least one scope")
	}
	k := Key{ID: uuid.New(), Name: name, Scopes: scopes, CreatedAt: time.Now().UTC().Truncate(time.Second), Secret: serviceKeyPrefix + rand.Text()}
	return k, s.db.Batch(ctx, w.ID, func(b *pgx.Batch) {
		b.Queue("INSERT INTO api_keys (workspace_id, id, hash, name, scopes, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
			w.ID, k.ID, hashSecret(k.Secret), k.Name, k.Scopes, k.CreatedAt)
	})
}

// Keys lists a workspace's live keys.
func (s *Store) Keys(ctx context.Context, w Workspace) ([]Key, error) {
	return postgres.Rows[Key](ctx, s.db, w.ID, "SELECT id, name, scopes, created_at FROM api_keys WHERE revoked_at IS NULL ORDER BY created_at, id")
}

// RevokeKey ends a key from its next call on.
func (s *Store) RevokeKey(ctx context.Context, w Workspace, id uuid.UUID) error {
	revoked, err := postgres.Rows[struct{ ID uuid.UUID }](ctx, s.db, w.ID,
		"UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id", id)
	if err == nil && len(revoked) == 0 {
		return fault.New(fault.NotFound, "workspace %q has no key %s; see `elis key list`", w.Name, id)
	}
	return err
}

// Authenticate resolves a bearer secret. Nothing is cached, so that revocation reaches every replica at once.
func (s *Store) Authenticate(ctx context.Context, secret string) (Caller, error) {
	type row struct {
		Workspace
		Key    uuid.UUID
		Scopes []Scope
	}
	found, err := postgres.Rows[row](ctx, s.db, postgres.NoTenant, "SELECT * FROM resolve_key($1)", hashSecret(secret))
	if err != nil {
		return Caller{}, err
	}
	if len(found) == 0 {
		return Caller{}, fault.New(fault.InvalidToken, "the key is unknown or was revoked")
	}
	return Caller{Workspace: found[0].Workspace, Subject: found[0].Key.String(), Scopes: found[0].Scopes}, nil
}
