package access

import (
	"context"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
)

// SignInRefused turns away a person whom the provider knows and Elis does not admit.
const SignInRefused fault.Code = "sign_in_refused"

// Identity is what an OIDC provider says of a person.
type Identity struct {
	Issuer, Subject string
	Email           string
	EmailVerified   bool
}

// Admit returns the user for an identity. The first time, a verified address decides:
// it is a user's already, or its domain may sign up. From then on only the subject counts.
func (s *Store) Admit(ctx context.Context, id Identity, signUpDomains []string) (User, error) {
	known := func(ifNone error) (User, error) {
		return s.findUser(ctx, ifNone, "SELECT * FROM user_by_identity($1, $2)", id.Issuer, id.Subject)
	}
	u, err := known(fault.New(fault.NotFound, "the identity is new"))
	if !fault.Is(err, fault.NotFound) {
		return u, err
	}
	if id.Email == "" || !id.EmailVerified || strings.EqualFold(strings.TrimSpace(id.Email), localOwner) {
		return User{}, fault.New(SignInRefused, "your provider did not give a verified e-mail address for you; verify your address there and sign in again")
	}
	if u, err = s.User(ctx, id.Email); fault.Is(err, fault.NotFound) {
		u, err = s.signUp(ctx, id.Email, signUpDomains)
	}
	if err != nil {
		return User{}, err
	}
	err = s.exec(ctx, u.ID, "INSERT INTO identities (user_id, issuer, subject) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", u.ID, id.Issuer, id.Subject)
	if err != nil {
		return User{}, err
	}
	return known(fault.New(SignInRefused, "the address %s belongs here to another account at your provider; ask this server's operator for help", u.Email))
}

func (s *Store) signUp(ctx context.Context, email string, domains []string) (User, error) {
	_, domain, _ := strings.Cut(strings.TrimSpace(email), "@")
	if !slices.ContainsFunc(domains, func(allowed string) bool { return allowed == "*" || strings.EqualFold(allowed, domain) }) {
		return User{}, fault.New(SignInRefused, "there is no account here for %s, and sign-up is closed to that domain; ask this server's operator to add you with `elis user create`", email)
	}
	u, _, err := s.CreatePersonalUser(ctx, email)
	if fault.Is(err, fault.Conflict) {
		return s.User(ctx, email) // another tab signed up first
	}
	return u, err
}
