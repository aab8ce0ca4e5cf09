package mcp

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

// checkOrigin keeps web pages from reaching the server through a user's browser, also by DNS rebinding.
// See https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#security-warning.
func (e *endpoint) checkOrigin(r *request) error {
	host := (&url.URL{Host: r.http.Host}).Hostname()
	socket, _ := r.http.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if socket != nil && socket.IP.IsLoopback() && !api.IsLoopback(host) && !strings.EqualFold(host, e.PublicURL.Hostname()) {
		return fault.New(forbiddenOrigin, "Host %.100q is not this server's; set ELIS_PUBLIC_URL to the address that clients use", r.http.Host)
	}
	header := r.http.Header.Get("Origin")
	if header == "" {
		return nil
	}
	if origin, err := url.Parse(header); err == nil {
		public := origin.Scheme == e.PublicURL.Scheme && strings.EqualFold(origin.Host, e.PublicURL.Host)
		if public || api.IsLoopback(origin.Hostname()) && api.IsLoopback(host) {
			return nil
		}
	}
	return fault.New(forbiddenOrigin, "Origin %.100q may not call this server", header)
}
