package oauth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/gin-gonic/gin"
	"golang.org/x/oauth2"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
)

// Provider is the OIDC provider that people sign in with. With no Issuer there is none.
type Provider struct{ Issuer, ClientID, ClientSecret string }

// discovery is filled at the first sign-in, so that the server starts while its provider is down.
type discovery = atomic.Pointer[oidc.Provider]

var providerClient = &http.Client{Timeout: 10 * time.Second}

func (s *server) relyingParty(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	if s.Provider.Issuer == "" {
		return nil, nil, fault.New(fault.NotFound, "this server has no sign-in provider; use a link from `elis login-link`")
	}
	provider := s.discovery.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, providerClient), s.Provider.Issuer); err != nil {
			return nil, nil, providerFailed(fmt.Errorf("discover ELIS_OIDC_ISSUER: %w", err))
		}
		s.discovery.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.Provider.ClientID, ClientSecret: s.Provider.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.issuer + callbackPath, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

func providerFailed(cause error) error {
	return &fault.Error{Code: fault.Unavailable, Cause: cause, Message: "the sign-in provider did not answer as expected, and this server's log says how; try again"}
}

// goToProvider stores nothing: the state is in a cookie, and the nonce and the verifier are derived from it.
func (s *server) goToProvider(c *gin.Context) error {
	_, config, err := s.relyingParty(c.Request.Context())
	if err != nil {
		return err
	}
	state := rand.Text()
	s.setCookie(c, stateCookie, state, signInTTL)
	options := []oauth2.AuthCodeOption{oidc.Nonce(s.SecretKey.Derive("nonce", state)), oauth2.S256ChallengeOption(s.SecretKey.Derive("verifier", state))}
	// Without this, the provider would send someone who was turned away straight back as the same account.
	if c.Query("prompt") == "login" {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	c.Redirect(http.StatusSeeOther, config.AuthCodeURL(state, options...))
	return nil
}

func (s *server) backFromProvider(c *gin.Context) error {
	state := s.cookie(c, stateCookie)
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(c.Query("state"))) != 1 {
		return fault.New(access.SignInRefused, "this sign-in did not start in this browser, or took too long")
	}
	s.takeCookie(c, stateCookie)
	if code := c.Query("error"); code != "" {
		return fault.New(access.SignInRefused, "your provider did not sign you in: %.60s %.200s", code, c.Query("error_description"))
	}
	ctx := oidc.ClientContext(c.Request.Context(), providerClient)
	provider, config, err := s.relyingParty(ctx)
	if err != nil {
		return err
	}
	identity, err := s.identify(ctx, provider, config, state, c.Query("code"))
	if err != nil {
		return providerFailed(err)
	}
	user, err := s.Access.Admit(ctx, identity, s.SignUpDomains)
	if err != nil {
		return err
	}
	return s.signIn(c, user)
}

func (s *server) identify(ctx context.Context, provider *oidc.Provider, config *oauth2.Config, state, code string) (access.Identity, error) {
	tokens, err := config.Exchange(ctx, code, oauth2.VerifierOption(s.SecretKey.Derive("verifier", state)))
	if err != nil {
		return access.Identity{}, fmt.Errorf("exchange the provider's code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return access.Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if id.Subject == "" || !s.SecretKey.Derived("nonce", state, id.Nonce) {
		return access.Identity{}, errors.New("the ID token has no subject, or another sign-in's nonce")
	}
	email, err := emailOf(ctx, provider, id, tokens)
	// The issuer is the configured one, since Google spells its own in two ways.
	return access.Identity{Issuer: s.Provider.Issuer, Subject: id.Subject, Email: email.Address, EmailVerified: email.verified()}, err
}
