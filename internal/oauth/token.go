package oauth

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/oauth2"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
)

// reuseWindow is how long a used refresh token still gets its successor. A host's
// processes race to refresh, and Codex has resent a token after almost 8 minutes.
const reuseWindow = 10 * time.Minute

var verifierSyntax = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`)

// Tokens is the token endpoint's answer.
type Tokens struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token"`
	Scope        string `json:"scope"`
}

// grantType is one way to get tokens.
type grantType struct {
	parameter string
	takes     kind
	// check returns the scopes of the new access token.
	check func(*presented, url.Values) ([]access.Scope, error)
}

var grantTypes = map[string]grantType{
	grantCode:    {"code", kindCode, checkCode},
	grantRefresh: {"refresh_token", kindRefresh, checkRefresh},
}

func (s *server) token(c *gin.Context) error {
	form, err := readClientForm(c)
	if err != nil {
		return err
	}
	how, known := grantTypes[form.Get("grant_type")]
	switch {
	case !known:
		return fault.New(unsupportedGrantType, "grant_type must be %s or %s", grantCode, grantRefresh)
	case form.Get(how.parameter) == "" || form.Get("client_id") == "":
		return fault.New(invalidRequest, "%s and client_id are required", how.parameter)
	}
	var tokens Tokens
	err = s.present(c.Request.Context(), form.Get(how.parameter), func(p *presented) (err error) {
		tokens, err = s.exchange(p, how, form)
		return err
	})
	if errors.Is(err, errUnknownToken) {
		return fault.New(invalidGrant, "the %s is unknown or has expired; sign in again", how.parameter)
	}
	if err == nil {
		c.JSON(http.StatusOK, tokens)
	}
	return err
}

func (s *server) exchange(p *presented, how grantType, form url.Values) (Tokens, error) {
	switch {
	case p.kind != how.takes || p.expired:
		return Tokens{}, errUnknownToken
	case p.revoked:
		return Tokens{}, fault.New(invalidGrant, "this sign-in was revoked; sign in again")
	case p.clientID != form.Get("client_id"):
		return Tokens{}, fault.New(invalidGrant, "the %s was issued to another client", how.parameter)
	}
	if mount, err := s.mountOf(form.Get("resource"), p.mount); err != nil || mount != p.mount {
		return Tokens{}, fault.New(invalidTarget, "the user consented to %s, and to no other resource", s.issuer+p.mount)
	}
	scopes, err := how.check(p, form)
	if err != nil {
		return Tokens{}, err
	}
	// The successor is derived, so that a repeat gets the same one though only its hash is stored.
	tokens := Tokens{
		AccessToken: "eli_at_" + rand.Text(), RefreshToken: "eli_rt_" + s.SecretKey.Derive("refresh", p.secret),
		TokenType: "Bearer", ExpiresIn: int(s.AccessTokenTTL.Seconds()), Scope: access.JoinScopes(scopes, " "),
	}
	p.markUsed()
	p.add(tokens.AccessToken, kindAccess, scopes, s.AccessTokenTTL)
	p.add(tokens.RefreshToken, kindRefresh, p.scopes, refreshTTL)
	return tokens, nil
}

// checkCode looks for a replay last, so that someone who saw only the code cannot end the user's sign-in with it.
func checkCode(p *presented, form url.Values) ([]access.Scope, error) {
	verifier, redirect := form.Get("code_verifier"), form.Get("redirect_uri")
	switch {
	case !verifierSyntax.MatchString(verifier):
		return nil, fault.New(invalidGrant, "code_verifier must be 43 to 128 unreserved characters")
	case oauth2.S256ChallengeFromVerifier(verifier) != p.challenge:
		return nil, fault.New(invalidGrant, "code_verifier does not match the code_challenge")
	case redirect != "" && redirect != p.redirectURI:
		return nil, fault.New(invalidGrant, "redirect_uri is not the one in the authorization request")
	case p.usedFor != nil:
		p.revokeFamily()
		return nil, fault.New(invalidGrant, "the code was already used, so its tokens are revoked; sign in again")
	}
	return p.scopes, nil
}

func checkRefresh(p *presented, form url.Values) ([]access.Scope, error) {
	if p.usedFor != nil && *p.usedFor > reuseWindow {
		p.revokeFamily()
		return nil, fault.New(invalidGrant, "the refresh token was replaced over %.0f minutes ago, so its family is revoked; sign in again", reuseWindow.Minutes())
	}
	scopes, err := scopesOf(form.Get("scope"), p.scopes)
	if slices.ContainsFunc(scopes, func(s access.Scope) bool { return !slices.Contains(p.scopes, s) }) {
		return nil, fault.New(invalidScope, "the user consented only to: %s", access.JoinScopes(p.scopes, " "))
	}
	return scopes, err
}

// revoke ends the whole grant, whichever of its tokens is sent. An unknown token is no error (RFC 7009, section 2.2).
func (s *server) revoke(c *gin.Context) error {
	form, err := readClientForm(c)
	if err != nil {
		return err
	}
	if form.Get("token") == "" {
		return fault.New(invalidRequest, "token is required")
	}
	err = s.present(c.Request.Context(), form.Get("token"), func(p *presented) error {
		if p.kind == kindCode {
			return errUnknownToken
		}
		if id := form.Get("client_id"); id != "" && id != p.clientID {
			return fault.New(invalidGrant, "the token was issued to another client")
		}
		p.revokeFamily()
		return nil
	})
	if err != nil && !errors.Is(err, errUnknownToken) {
		return err
	}
	c.JSON(http.StatusOK, struct{}{})
	return nil
}

// readClientForm also takes the client's id from Basic authentication, where some libraries put it even with no secret.
func readClientForm(c *gin.Context) (url.Values, error) {
	form, err := readForm(c)
	if user, _, ok := c.Request.BasicAuth(); ok && err == nil && form.Get("client_id") == "" {
		id, _ := url.QueryUnescape(user) // an empty id is refused later
		form.Set("client_id", id)
	}
	return form, err
}
