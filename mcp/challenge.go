package mcp

import (
	"fmt"
	"net/url"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

// signIn tells a host how to get a credential for a mount.
type signIn struct {
	OAuthRequired     bool   `json:"oauth_required"`
	AuthAction        string `json:"auth_action"`
	AuthURL           string `json:"auth_url"`
	LoginURL          string `json:"login_url"`
	StartupURL        string `json:"startup_url"`
	OAuthDiscoveryURL string `json:"oauth_discovery_url"`
}

// challenge adds the way in to a refusal of the credential, in its body and in WWW-Authenticate (RFC 9728, section 5.1).
func (e *endpoint) challenge(r *request, f *fault.Error) *fault.Error {
	base := e.PublicURL.String()
	how := signIn{
		OAuthRequired: true, AuthAction: "open_auth_url_and_wait",
		AuthURL:  base + "/connect?mount=" + url.QueryEscape(r.mount.Path),
		LoginURL: base + "/login", StartupURL: base + "/readyz",
		OAuthDiscoveryURL: api.Origin(e.PublicURL, r.http) + "/.well-known/oauth-protected-resource" + r.http.URL.Path,
	}
	header := fmt.Sprintf(`Bearer resource_metadata=%q`, how.OAuthDiscoveryURL)
	if f.Code != fault.OAuthRequired {
		header += fmt.Sprintf(`, error=%q`, f.Code)
	}
	if f.Code == fault.InsufficientScope {
		header += fmt.Sprintf(`, scope=%q`, access.TokenSaver)
	}
	r.w.Header().Set("WWW-Authenticate", header)
	return &fault.Error{Code: f.Code, Detail: how, Message: fmt.Sprintf("%s; open auth_url %s for the user, then retry", f.Message, how.AuthURL)}
}
