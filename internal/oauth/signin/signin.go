package signin

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/oauth"
)

const (
	// patience allows for asking an operator for a sign-in link.
	patience     = 15 * time.Minute
	callbackPath = "/callback"
)

// flow is one sign-in.
type flow struct {
	server
	config          oauth2.Config
	state, verifier string
}

// UsageKey signs a person in to the server and returns a usage:write key for the workspace that they choose.
// open must show them the address; it may return at once or when they are done.
// The tokens are dropped and not revoked, since revoking them would end the key.
func UsageKey(ctx context.Context, serverURL string, open func(authURL string) error) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("listen for the browser: %w", err)
	}
	defer listener.Close()
	f, err := begin(ctx, strings.TrimRight(serverURL, "/"), "http://"+listener.Addr().String()+callbackPath)
	if err != nil {
		return "", err
	}
	done := make(chan outcome, 1)
	callback := &http.Server{Handler: f.callback(ctx, done), ReadHeaderTimeout: requestTimeout}
	go func() { _ = callback.Serve(listener) }() // it ends when the listener closes
	defer shutDown(ctx, callback)
	if err := open(f.config.AuthCodeURL(f.state, oauth2.S256ChallengeOption(f.verifier), f.resourceOption())); err != nil {
		return "", err
	}
	select {
	case result := <-done:
		return result.key, result.err
	case <-ctx.Done():
		return "", fmt.Errorf("the sign-in was not finished in the browser: %w", ctx.Err())
	}
}

func begin(ctx context.Context, serverURL, redirect string) (*flow, error) {
	s, err := discover(ctx, serverURL)
	if err != nil {
		return nil, err
	}
	client, err := call[oauth.Client](ctx, s.RegistrationEndpoint, "", oauth.Client{Name: "Elis command line", RedirectURIs: []string{redirect}})
	return &flow{server: s, state: rand.Text(), verifier: oauth2.GenerateVerifier(), config: oauth2.Config{
		ClientID: client.ID, RedirectURL: redirect, Scopes: []string{string(access.UsageWrite)},
		Endpoint: oauth2.Endpoint{AuthURL: s.AuthorizationEndpoint, TokenURL: s.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams},
	}}, err
}

func (f *flow) resourceOption() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", f.resource)
}

type outcome struct {
	key string
	err error
}

// callback lets only an answer with the right state end the flow, since any web page can call a loopback port.
func (f *flow) callback(ctx context.Context, done chan<- outcome) http.HandlerFunc {
	var once sync.Once
	var result outcome
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != callbackPath || query.Get("state") != f.state {
			http.NotFound(w, r)
			return
		}
		once.Do(func() {
			result.key, result.err = f.finish(ctx, query)
			done <- result
		})
		status, title, message := http.StatusOK, "Elis is connected", "you can close this page and go back to the terminal"
		if result.err != nil {
			status, title, message = http.StatusBadRequest, "Elis is not connected", result.err.Error()
		}
		_ = oauth.WriteMessage(w, status, title, message) // the terminal reports the outcome too
	}
}

func (f *flow) finish(ctx context.Context, answer url.Values) (string, error) {
	if answer.Get("iss") != f.Issuer {
		return "", fmt.Errorf("the answer came from %.100q, not from %s", answer.Get("iss"), f.Issuer)
	}
	if code := answer.Get("error"); code != "" {
		return "", fmt.Errorf("the sign-in was refused: %.60s: %.300s", code, answer.Get("error_description"))
	}
	tokens, err := f.config.Exchange(context.WithValue(ctx, oauth2.HTTPClient, httpClient), answer.Get("code"), oauth2.VerifierOption(f.verifier), f.resourceOption())
	if err != nil {
		return "", fmt.Errorf("exchange the code: %w", err)
	}
	machine, _ := os.Hostname() // the name only helps an operator to tell keys apart
	key, err := call[access.Key](ctx, f.url+"/api/v1/keys", tokens.AccessToken,
		api.KeyRequest{Scopes: []access.Scope{access.UsageWrite}, Name: strings.TrimSpace("usage hook " + machine)})
	return key.Secret, err
}

// shutDown lets the last page reach the browser, and does not wait for the spare connections that browsers open.
func shutDown(ctx context.Context, s *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if s.Shutdown(ctx) != nil {
		_ = s.Close() // nothing is left to do about it
	}
}
