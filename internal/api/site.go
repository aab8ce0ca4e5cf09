package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"
)

// IsLoopback reports whether a host name or address means this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// Origin is the server's public address. A local server answers in the request's own spelling,
// because a host that was given localhost refuses metadata that speaks of 127.0.0.1.
func Origin(public *url.URL, r *http.Request) string {
	if asked := (&url.URL{Scheme: public.Scheme, Host: r.Host}); IsOrigin(public, asked) {
		return public.Scheme + "://" + strings.ToLower(r.Host)
	}
	return public.String()
}

// IsOrigin reports whether a URL is on this server.
func IsOrigin(public, u *url.URL) bool {
	sameHost := strings.EqualFold(u.Hostname(), public.Hostname()) || IsLoopback(u.Hostname()) && IsLoopback(public.Hostname())
	return sameHost && u.Scheme == public.Scheme && port(u) == port(public)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}

// Address is what calls without a credential are counted by. One IPv6 subscriber has a whole /64.
func Address(c *gin.Context) string {
	addr, err := netip.ParseAddr(c.ClientIP())
	if addr = addr.Unmap(); err == nil && addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
