package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
)

// Access is the settings of sign-in, OAuth and anonymous plans. docs/access.md describes them.
type Access struct {
	SecretKey        string        `env:"ELIS_SECRET_KEY"`
	AccessTokenTTL   time.Duration `env:"ELIS_ACCESS_TOKEN_TTL"       envDefault:"1h"`
	ClientDocuments  bool          `env:"ELIS_OAUTH_CLIENT_DOCUMENTS" envDefault:"true"`
	OIDCIssuer       string        `env:"ELIS_OIDC_ISSUER"`
	OIDCClientID     string        `env:"ELIS_OIDC_CLIENT_ID"`
	OIDCClientSecret string        `env:"ELIS_OIDC_CLIENT_SECRET"`
	SignUpDomains    []string      `env:"ELIS_SIGNUP_DOMAINS"`
	TrustedProxies   []string      `env:"ELIS_TRUSTED_PROXIES"`
	AllowAnonymous   bool          `env:"TOKEN_SAVER_ALLOW_ANONYMOUS"`
}

// CheckAccess tidies and checks the settings that only the server reads. It quotes no secret.
func (c *Config) CheckAccess() error {
	c.SignUpDomains, c.TrustedProxies = tidy(c.SignUpDomains), tidy(c.TrustedProxies)
	issuer, err := url.Parse(c.OIDCIssuer)
	secureIssuer := err == nil && (issuer.Scheme == "https" && issuer.Host != "" || issuer.Scheme == "http" && api.IsLoopback(issuer.Hostname()))
	switch {
	case c.SecretKey == "" && c.DatabaseURL != "":
		return errors.New("ELIS_SECRET_KEY is required with ELIS_DATABASE_URL, and must be the same on every replica; make one with `openssl rand -hex 32`")
	case c.SecretKey != "" && len(c.SecretKey) < access.MinSecretKeyBytes:
		return fmt.Errorf("ELIS_SECRET_KEY must be at least %d characters; make one with `openssl rand -hex 32`", access.MinSecretKeyBytes)
	case c.AccessTokenTTL < time.Second || c.AccessTokenTTL > 30*24*time.Hour:
		return fmt.Errorf("ELIS_ACCESS_TOKEN_TTL is %s; it must be from 1s to 720h", c.AccessTokenTTL)
	case c.OIDCIssuer != "" && !secureIssuer:
		return fmt.Errorf("ELIS_OIDC_ISSUER is %q; it must be an https:// address, or http:// on loopback", c.OIDCIssuer)
	case (c.OIDCIssuer == "") != (c.OIDCClientID == ""):
		return errors.New("ELIS_OIDC_ISSUER and ELIS_OIDC_CLIENT_ID go together; set both or neither")
	case len(c.SignUpDomains) > 0 && c.OIDCIssuer == "":
		return errors.New("ELIS_SIGNUP_DOMAINS needs a provider that verifies addresses; set ELIS_OIDC_ISSUER")
	case slices.ContainsFunc(c.SignUpDomains, func(d string) bool { return d != "*" && strings.ContainsAny(d, "@*/ ") }):
		return fmt.Errorf("ELIS_SIGNUP_DOMAINS is %q; it must be whole domains with commas between them, such as example.com,example.org, or *", c.SignUpDomains)
	case slices.ContainsFunc(c.TrustedProxies, isNoNetwork):
		return fmt.Errorf("ELIS_TRUSTED_PROXIES is %q; it must be IP addresses or ranges with commas between them, such as 10.0.0.0/8", c.TrustedProxies)
	}
	return nil
}

func tidy(list []string) []string {
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return slices.DeleteFunc(list, func(item string) bool { return item == "" })
}

func isNoNetwork(text string) bool {
	_, notAddress := netip.ParseAddr(text)
	_, notRange := netip.ParsePrefix(text)
	return notAddress != nil && notRange != nil
}
