// Package client calls the few REST routes of an Elis server that setting up a host
// and reporting its usage need. It imports only internal/fault.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/fault"
)

// The scopes of the two keys that a connected host uses.
const (
	ScopeTokenSaver = "token_saver"
	ScopeUsageWrite = "usage:write"
)

// Client is one key's view of one server.
type Client struct{ URL, Key string }

// Identity is what a key stands for.
type Identity struct {
	Workspace   string   `json:"workspace"`
	WorkspaceID string   `json:"workspace_id"`
	Scopes      []string `json:"scopes"`
}

// In reports whether the key is of the workspace with this name or id.
func (id Identity) In(workspace string) bool {
	return strings.EqualFold(workspace, id.Workspace) || strings.EqualFold(workspace, id.WorkspaceID)
}

// Usage is one model request. InputTokens excludes both cache counts; OutputTokens includes reasoning.
type Usage struct {
	Ticket           string `json:"ticket"`
	Model            string `json:"model"`
	InputTokens      int64  `json:"input_tokens"`
	OutputTokens     int64  `json:"output_tokens"`
	CacheReadTokens  int64  `json:"cache_read_tokens"`
	CacheWriteTokens int64  `json:"cache_write_tokens"`
}

// A redirect is not followed: it would turn a POST into a GET, or carry the key elsewhere.
var httpClient = &http.Client{
	Timeout:       20 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Ready returns nil if the server can run plans.
func (c Client) Ready(ctx context.Context) error {
	return c.do(ctx, http.MethodGet, "/readyz", nil, nil)
}

// Me describes the key. A key that the server does not know gives fault.InvalidToken.
func (c Client) Me(ctx context.Context) (Identity, error) {
	var id Identity
	err := c.do(ctx, http.MethodGet, "/api/v1/me", nil, &id)
	return id, err
}

// CreateKey mints a key with one scope in the workspace of the client's key.
func (c Client) CreateKey(ctx context.Context, name, scope string) (string, error) {
	request := struct {
		Name   string   `json:"name"`
		Scopes []string `json:"scopes"`
	}{name, []string{scope}}
	var answer struct {
		Key string `json:"key"`
	}
	err := c.do(ctx, http.MethodPost, "/api/v1/keys", request, &answer)
	return answer.Key, err
}

// PostUsage replaces all earlier rows of the tickets that rows names.
func (c Client) PostUsage(ctx context.Context, planID string, rows []Usage) error {
	request := struct {
		Usage []Usage `json:"usage"`
	}{rows}
	return c.do(ctx, http.MethodPost, "/api/v1/plans/"+url.PathEscape(planID)+"/usage", request, nil)
}

func (c Client) do(ctx context.Context, method, path string, request, answer any) error {
	var body bytes.Buffer
	if request != nil {
		if err := json.NewEncoder(&body).Encode(request); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()

	dec := json.NewDecoder(io.LimitReader(resp.Body, 1<<20))
	var refusal fault.Error
	switch {
	case resp.StatusCode == http.StatusUnauthorized:
		return fault.New(fault.InvalidToken, "%s does not accept the key; it is wrong or revoked", c.URL)
	case resp.Header.Get("Location") != "" && resp.StatusCode/100 == 3:
		return fmt.Errorf("%s redirects to %s; use the server's final address", req.URL, resp.Header.Get("Location"))
	case resp.StatusCode/100 != 2 && dec.Decode(&refusal) == nil && refusal.Message != "":
		return &refusal
	case resp.StatusCode/100 != 2:
		return fmt.Errorf("%s answered %s", req.URL, resp.Status)
	case answer != nil && dec.Decode(answer) != nil:
		return fmt.Errorf("%s did not answer as an Elis server does", req.URL)
	}
	return nil
}
