package signin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/oauth"
)

const (
	mount          = "/api/mcp"
	requestTimeout = 20 * time.Second
	maxAnswerBytes = 64 << 10
)

var httpClient = &http.Client{Timeout: requestTimeout}

// server is an Elis server, as its metadata describes it.
type server struct {
	oauth.ServerMetadata
	url, resource string
}

// discover insists that the server describes itself: otherwise it could have another server's token sent to it (RFC 9728, section 3.3).
func discover(ctx context.Context, serverURL string) (server, error) {
	s := server{url: serverURL, resource: serverURL + mount}
	described, err := call[oauth.ResourceMetadata](ctx, serverURL+oauth.ResourceMetadataPath+mount, "", nil)
	if err != nil {
		return s, err
	}
	if !strings.EqualFold(described.Resource, s.resource) || len(described.AuthorizationServers) == 0 {
		return s, fmt.Errorf("the server at %s gives its address as %.200q; use that, or correct its ELIS_PUBLIC_URL", serverURL, strings.TrimSuffix(described.Resource, mount))
	}
	issuer := described.AuthorizationServers[0]
	if s.ServerMetadata, err = call[oauth.ServerMetadata](ctx, issuer+oauth.ServerMetadataPath, "", nil); err != nil {
		return s, err
	}
	// The authorization endpoint is handed to the desktop to open, so it must be a web address.
	if s.Issuer != issuer || !strings.HasPrefix(s.AuthorizationEndpoint, issuer+"/") {
		return s, fmt.Errorf("the OAuth metadata of %.200s describes another server", issuer)
	}
	return s, nil
}

// call posts the body as JSON, or with none does a GET, and decodes the answer.
func call[T any](ctx context.Context, address, bearer string, body any) (answer T, err error) {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		if data, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	res, err := httpClient.Do(req)
	if err != nil {
		return answer, err
	}
	defer res.Body.Close()
	if data, err = io.ReadAll(io.LimitReader(res.Body, maxAnswerBytes)); err != nil {
		return answer, err
	}
	if res.StatusCode >= http.StatusMultipleChoices {
		return answer, fmt.Errorf("%s answered HTTP %d: %.300q", address, res.StatusCode, data)
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, fmt.Errorf("%s did not answer as an Elis server does: %w", address, err)
	}
	return answer, nil
}
