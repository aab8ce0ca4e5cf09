package oauth

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRedirectAddressesThatMayBeRegistered(t *testing.T) {
	for _, uri := range []string{"https://app.example/cb?x=1", "http://localhost/cb", "http://127.0.0.1:1/", "http://[::1]:80/cb", "com.example.app:/cb", "editor://auth/cb"} {
		_, err := parseRedirect(uri)
		require.NoError(t, err, uri)
	}
	for _, uri := range []string{
		"", "/cb", "//app.example/cb", "https:/cb", "https://app.example/cb#", "https://app.example/a b", "https://trusted.example@app.example/",
		`https://app.example\@other.example/`, "https://\u0430pp.example/", "https://%D0%B0pp.example/", "http://app.example/cb", "http://localhost.example/",
		"javascript:alert(1)", "JavaScript://x/%0Aalert(1)", "data:text/html,x", "file:///etc/hosts",
	} {
		_, err := parseRedirect(uri)
		require.ErrorContains(t, err, string(invalidRedirectURI), uri)
	}
}

func TestOnlyALoopbackRedirectMayChangeItsPort(t *testing.T) {
	client := Client{RedirectURIs: []string{"http://127.0.0.1/cb", "http://[::1]:7/", "https://localhost/tls"}}
	for uri, matches := range map[string]bool{
		"http://127.0.0.1:5000/cb":  true,
		"http://[::1]:8":            true,
		"https://localhost/tls":     true,
		"https://localhost:444/tls": false,
		"http://localhost/tls":      false,
		"http://127.0.0.2/cb":       false,
		"http://127.0.0.1/cb/":      false,
	} {
		_, err := client.redirect(uri)
		require.Equal(t, matches, err == nil, uri)
	}
}

func TestAClientDocumentMustDescribeItsOwnAddress(t *testing.T) {
	const id = "https://app.example/client.json"
	document := func(fields string) []byte {
		return []byte(`{"client_id":"` + id + `","client_name":"App\n\u202e","redirect_uris":["http://localhost/cb"]` + fields + `}`)
	}
	for _, fields := range []string{``, `,"token_endpoint_auth_method":"none"`, `,"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["none"]`} {
		client, err := parseDocument(id, document(fields))
		require.NoError(t, err)
		require.Equal(t, Client{ID: id, Name: "App", RedirectURIs: []string{"http://localhost/cb"}}, client)
	}
	for fields, problem := range map[string]string{
		`,"client_id":"https://other.example/client.json"`:    "another client_id",
		`,"redirect_uris":[]`:                                 "no redirect_uris",
		`,"token_endpoint_auth_method":"client_secret_basic"`: "only public clients",
		`,`: "not client metadata",
	} {
		_, err := parseDocument(id, document(fields))
		require.ErrorContains(t, err, problem)
	}

	require.NoError(t, checkDocumentURL(id))
	for _, bad := range []string{"https://app.example", "https://app.example/", "https://app.example/a/../b", "https://%D0%B0pp.example/c", id + "#x", id + strings.Repeat("a", 1000)} {
		require.Error(t, checkDocumentURL(bad), bad)
	}
}
