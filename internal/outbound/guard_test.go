package outbound

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests ask the guard for its decisions, and open no connection.

func TestOnlyPublicAddressesMayBeDialled(t *testing.T) {
	for _, host := range []string{"93.184.215.14", "172.32.0.1", "100.128.0.1", "[2606:4700::1]", "[::ffff:93.184.215.14]"} {
		require.NoError(t, dialer.Control("tcp", host+":443", nil), host)
	}
	for _, host := range []string{
		"127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "169.254.0.1", "100.64.0.1",
		"192.0.0.1", "192.0.2.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255",
		"[::]", "[::1]", "[::ffff:127.0.0.1]", "[::ffff:10.0.0.1]", "[::10.0.0.1]", "[fe80::1%eth0]", "[2002:a00:1::%eth0]", "[fc00::1]", "[fec0::1]", "[ff02::1]",
		"[64:ff9b::a00:1]", "[2002:a00:1::]", "[2001::1]", "[2001:db8::1]", "unresolved.example",
	} {
		require.ErrorIs(t, dialer.Control("tcp", host+":443", nil), ErrNotPublic, host)
	}
	require.Nil(t, transport.Proxy)
}

func TestCheckURL(t *testing.T) {
	for address, public := range map[string]bool{
		"https://app.example.com/client.json": true,
		"https://app.example.com:8443/c":      true,
		"https://93.184.215.14/c":             true,
		"http://app.example.com/c":            false,
		"https://user@app.example.com/c":      false,
		"https:///c":                          false,
		"https://LOCALHOST./c":                false,
		"https://app.localhost/c":             false,
		"https://intranet/c":                  false,
		"https://db.cluster.local/c":          false,
		"https://wiki.corp.internal./c":       false,
		"https://10.0.0.1/c":                  false,
		"https://[::1]/c":                     false,
	} {
		u, err := url.Parse(address)
		require.NoError(t, err)
		require.Equal(t, public, CheckURL(u) == nil, address)
	}
}

// canned answers every request from memory, and counts them.
type canned struct {
	status, requests int
	body             string
	bounded          bool
}

func (c *canned) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests++
	_, c.bounded = r.Context().Deadline()
	return &http.Response{StatusCode: c.status, Header: http.Header{"Location": {"/next"}}, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func TestGetIsBoundedAndFollowsNoRedirect(t *testing.T) {
	const address = "https://app.example.com/c"
	via := &canned{status: http.StatusOK, body: "12345"}
	body, err := get(t.Context(), via, address, 5)
	require.NoError(t, err)
	require.Equal(t, "12345", string(body))
	require.True(t, via.bounded)
	_, err = get(t.Context(), via, address, 4)
	require.ErrorContains(t, err, "over the limit of 4 bytes")

	via = &canned{status: http.StatusFound}
	_, err = get(t.Context(), via, address, 5)
	require.ErrorContains(t, err, "HTTP 302")
	_, err = get(t.Context(), via, "https://10.0.0.1/c", 5)
	require.ErrorIs(t, err, ErrNotPublic)
	require.Equal(t, 1, via.requests)
}
