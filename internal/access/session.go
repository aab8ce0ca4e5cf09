package access

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/elis-mcp/elis/internal/fault"
)

// How long a one-time link and a browser session last.
const (
	LinkTTL    = 30 * time.Minute
	SessionTTL = 14 * 24 * time.Hour
)

const (
	kindLink    = "link"
	kindSession = "session"
)

// CreateLink returns the secret of a one-time sign-in link.
func (s *Store) CreateLink(ctx context.Context, u User) (string, error) {
	return s.insertSignIn(ctx, u, kindLink, LinkTTL)
}

// CreateSession returns the secret of a new browser session.
func (s *Store) CreateSession(ctx context.Context, u User) (string, error) {
	return s.insertSignIn(ctx, u, kindSession, SessionTTL)
}

func (s *Store) insertSignIn(ctx context.Context, u User, kind string, ttl time.Duration) (string, error) {
	secret := rand.Text()
	return secret, s.exec(ctx, u.ID, "INSERT INTO sign_ins (user_id, hash, kind, expires_at) VALUES ($1, $2, $3, now() + $4)", u.ID, HashSecret(secret), kind, ttl)
}

func deadLink() error {
	return fault.New(fault.InvalidToken, "this sign-in link was already used or has expired; get a new one with `elis login-link`")
}

// LinkUser returns whom a link would sign in, and leaves it unused.
func (s *Store) LinkUser(ctx context.Context, secret string) (User, error) {
	return s.findUser(ctx, deadLink(), "SELECT * FROM user_by_sign_in($1, $2)", HashSecret(secret), kindLink)
}

// RedeemLink uses a link up. Of several calls at once, one succeeds.
func (s *Store) RedeemLink(ctx context.Context, secret string) (User, error) {
	u, err := s.LinkUser(ctx, secret)
	if err != nil {
		return u, err
	}
	return u, s.change(ctx, u.ID, deadLink(), "DELETE FROM sign_ins WHERE hash = $1", HashSecret(secret))
}

// SessionUser returns who is signed in with a session, or refuses with oauth_required.
func (s *Store) SessionUser(ctx context.Context, secret string) (User, error) {
	return s.findUser(ctx, fault.New(fault.OAuthRequired, "you are signed out"), "SELECT * FROM user_by_sign_in($1, $2)", HashSecret(secret), kindSession)
}

// EndSession signs one browser out.
func (s *Store) EndSession(ctx context.Context, u User, secret string) error {
	return s.exec(ctx, u.ID, "DELETE FROM sign_ins WHERE hash = $1", HashSecret(secret))
}
