package oauth

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/outbound"
)

const maxDocumentBytes = 16 << 10

// Fetcher returns the body at an address, up to a size.
type Fetcher func(ctx context.Context, address string, maxBytes int) ([]byte, error)

// DocumentFetcher is the guarded fetcher, for a server at a public HTTPS address. Any other gets nil:
// it may well not reach the internet, and hosts that are offered documents stop registering.
func DocumentFetcher(publicURL *url.URL, enabled bool) Fetcher {
	if !enabled || outbound.CheckURL(publicURL) != nil {
		return nil
	}
	return outbound.Get
}

// isDocument reports whether a client id is the address of a client ID metadata document.
// See https://datatracker.ietf.org/doc/draft-ietf-oauth-client-id-metadata-document/.
func (s *server) isDocument(id string) bool {
	return s.FetchDocument != nil && strings.HasPrefix(id, "https://")
}

func (s *server) documentClient(ctx context.Context, id string) (Client, error) {
	if err := checkDocumentURL(id); err != nil {
		return Client{}, err
	}
	body, err := s.FetchDocument(ctx, id, maxDocumentBytes)
	if err != nil {
		return Client{}, fault.New(invalidClient, "the app's description at %.200s could not be read: %v", id, err)
	}
	return parseDocument(id, body)
}

func checkDocumentURL(id string) error {
	u, plain := parsePlainURL(id)
	if !plain || len(u.Path) < 2 || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return fault.New(invalidClient, "a URL as client_id must be ASCII and have a path, with no dot segments and no fragment")
	}
	return nil
}

func parseDocument(id string, body []byte) (Client, error) {
	var document struct {
		Client
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	var problem string
	switch err := json.Unmarshal(body, &document); {
	case err != nil:
		problem = "is not client metadata in JSON"
	case document.ID != id:
		problem = "names another client_id"
	case len(document.RedirectURIs) == 0:
		problem = "has no redirect_uris"
	case document.AuthMethod != "" && document.AuthMethod != authNone && !slices.Contains(document.AuthMethods, authNone):
		problem = "needs client authentication, and this server takes only public clients"
	default:
		return Client{ID: id, Name: displayName(document.Name), RedirectURIs: document.RedirectURIs}, nil
	}
	return Client{}, fault.New(invalidClient, "the app's description at %.200s %s", id, problem)
}
