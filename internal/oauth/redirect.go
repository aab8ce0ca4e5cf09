package oauth

import (
	"net/url"
	"regexp"
	"slices"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

var plainText = regexp.MustCompile(`^[!"$-\[\]-~]{1,1000}$`)

// parsePlainURL takes no user name, no fragment, no backslash, which browsers and Go read
// differently, and no look-alike letters, escaped or not: the consent page shows the host.
func parsePlainURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && plainText.MatchString(text) && (u.Host == "" || plainText.MatchString(u.Host)) && u.Scheme != "" && u.Opaque == "" && u.User == nil
}

// browserSchemes are the ones that a browser runs or opens itself, rather than handing to an app.
var browserSchemes = []string{"javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source", "ftp", "ws", "wss"}

// parseRedirect accepts the three kinds of RFC 8252, section 7: HTTPS, loopback, and an app's own scheme.
func parseRedirect(uri string) (*url.URL, error) {
	u, plain := parsePlainURL(uri)
	var problem string
	switch {
	case !plain:
		problem = "must be an absolute ASCII URL with no user name and no fragment"
	case u.Scheme == "http" && !api.IsLoopback(u.Hostname()):
		problem = "must use https, unless it is on loopback"
	case u.Scheme == "https" && u.Hostname() == "":
		problem = "has no host"
	case slices.Contains(browserSchemes, u.Scheme):
		problem = "has a scheme that no app can receive"
	default:
		return u, nil
	}
	return nil, fault.New(invalidRedirectURI, "the redirect address %.200q %s", uri, problem)
}

func isLoopbackRedirect(u *url.URL) bool { return u.Scheme == "http" && api.IsLoopback(u.Hostname()) }

// redirect returns the address if it is one of the client's. On loopback any port will do, since a host takes what is free.
func (c Client) redirect(uri string) (*url.URL, error) {
	asked, err := parseRedirect(uri)
	if err != nil {
		return nil, err
	}
	for _, registered := range c.RedirectURIs {
		known, err := url.Parse(registered)
		if registered == uri || err == nil && isLoopbackRedirect(known) && isLoopbackRedirect(asked) &&
			known.Hostname() == asked.Hostname() && known.RequestURI() == asked.RequestURI() {
			return asked, nil
		}
	}
	return nil, fault.New(invalidRedirectURI, "the redirect address %.200q is not one that this app registered", uri)
}
