package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/postgres"
)

// kind is what a row of oauth_tokens is.
type kind string

const (
	kindCode    kind = "code"
	kindAccess  kind = "access"
	kindRefresh kind = "refresh"
)

const (
	codeTTL = 5 * time.Minute
	// refreshTTL starts again at each refresh, so it is how long a host may go unused.
	refreshTTL = 90 * 24 * time.Hour
)

var errUnknownToken = errors.New("no such token")

// Times are the database's, so that replicas agree whatever their clocks say.
const insertToken = `INSERT INTO oauth_tokens (workspace_id, grant_id, hash, kind, scopes, expires_at)
	VALUES ($1, $2, $3, $4, $5, now() + $6) ON CONFLICT DO NOTHING`

const revokeGrant = "UPDATE oauth_grants SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1"

// createGrant records a consent, and returns its authorization code.
func (s *server) createGrant(ctx context.Context, workspace, user uuid.UUID, a authorization) (string, error) {
	id, code := uuid.New(), "eli_ac_"+rand.Text()
	return code, s.DB.Batch(ctx, workspace, func(b *pgx.Batch) {
		b.Queue(`INSERT INTO oauth_grants (workspace_id, id, user_id, client_id, client_name, redirect_uri, code_challenge, mount, scopes)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, workspace, id, user, a.client.ID, a.client.Name, a.redirectURI, a.challenge, a.mount, a.scopes)
		b.Queue(insertToken, workspace, id, access.HashSecret(code), kindCode, a.scopes, codeTTL)
	})
}

// presented is a code or token that a client sent, with its grant. Its row is locked, so that uses of it take turns.
type presented struct {
	secret           string
	workspace, grant uuid.UUID
	kind             kind
	clientID         string
	redirectURI      string
	challenge        string
	mount            string
	scopes           []access.Scope
	expired, revoked bool
	// usedFor is how long ago it was first used, and nil if it never was.
	usedFor *time.Duration
	// writes are committed even if the use is refused: a replay is refused and revokes.
	writes pgx.Batch
}

// present finds a secret's row, lets use decide on it, and commits what use queued.
func (s *server) present(ctx context.Context, secret string, use func(*presented) error) error {
	hash := access.HashSecret(secret)
	homes, err := postgres.Rows[struct{ Workspace uuid.UUID }](ctx, s.DB, postgres.NoTenant, "SELECT * FROM oauth_token_workspace($1)", hash)
	if err != nil {
		return err
	}
	if len(homes) == 0 {
		return errUnknownToken
	}
	p := presented{secret: secret, workspace: homes[0].Workspace}
	var verdict error
	err = s.DB.Tx(ctx, p.workspace, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			SELECT g.id, t.kind, g.client_id, g.redirect_uri, g.code_challenge, g.mount, g.scopes,
			       t.expires_at <= now(), g.revoked_at IS NOT NULL, now() - t.used_at
			FROM oauth_tokens t JOIN oauth_grants g ON g.id = t.grant_id WHERE t.hash = $1 FOR UPDATE OF t`, hash).
			Scan(&p.grant, &p.kind, &p.clientID, &p.redirectURI, &p.challenge, &p.mount, &p.scopes, &p.expired, &p.revoked, &p.usedFor)
		if err != nil {
			return err
		}
		verdict = use(&p)
		return tx.SendBatch(ctx, &p.writes).Close()
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknownToken
	}
	return cmp.Or(err, verdict)
}

func (p *presented) markUsed() {
	p.writes.Queue("UPDATE oauth_tokens SET used_at = coalesce(used_at, now()) WHERE hash = $1", access.HashSecret(p.secret))
}

func (p *presented) add(secret string, k kind, scopes []access.Scope, ttl time.Duration) {
	p.writes.Queue(insertToken, p.workspace, p.grant, access.HashSecret(secret), k, scopes, ttl)
}

func (p *presented) revokeFamily() { p.writes.Queue(revokeGrant, p.grant) }
