package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/fault"
)

const (
	clientPrefix = "eli_ci_"
	// maxClientIDBytes leaves room for a whole authorization request in one cookie.
	maxClientIDBytes = 1500
)

// Client is the part of RFC 7591's client metadata that Elis reads and answers with.
type Client struct {
	ID            string   `json:"client_id,omitempty"`
	IssuedAt      int64    `json:"client_id_issued_at,omitempty"`
	Name          string   `json:"client_name,omitempty"`
	RedirectURIs  []string `json:"redirect_uris"`
	AuthMethod    string   `json:"token_endpoint_auth_method,omitempty"`
	GrantTypes    []string `json:"grant_types,omitempty"`
	ResponseTypes []string `json:"response_types,omitempty"`
}

// registration is what a registered client's id holds, under a signature. Anyone
// may register, so registering stores nothing: there is no table to fill, and no id that expires under a host.
type registration struct {
	Name         string   `json:"n"`
	RedirectURIs []string `json:"r"`
	// Salt keeps apart two installations of one host.
	Salt string `json:"s"`
}

// register answers every client as a public one, which RFC 7591, section 3.2.1, allows.
func (s *server) register(c *gin.Context) error {
	var asked Client
	if err := json.NewDecoder(c.Request.Body).Decode(&asked); err != nil {
		return fault.New(invalidClientMetadata, "the body is not client metadata in JSON: %.200s", err)
	}
	if len(asked.RedirectURIs) == 0 {
		return fault.New(invalidRedirectURI, "redirect_uris is empty; give at least one")
	}
	for _, uri := range asked.RedirectURIs {
		if _, err := parseRedirect(uri); err != nil {
			return err
		}
	}
	r := registration{Name: displayName(asked.Name), RedirectURIs: asked.RedirectURIs, Salt: rand.Text()[:12]}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	payload := clientPrefix + base64.RawURLEncoding.EncodeToString(data)
	id := payload + "." + s.SecretKey.Derive("client", payload)
	if len(id) > maxClientIDBytes {
		return fault.New(invalidClientMetadata, "client_name and redirect_uris are too long; together they may take about 1000 bytes")
	}
	c.JSON(http.StatusCreated, Client{
		ID: id, IssuedAt: time.Now().Unix(), Name: r.Name, RedirectURIs: r.RedirectURIs,
		AuthMethod: authNone, GrantTypes: []string{grantCode, grantRefresh}, ResponseTypes: []string{responseCode},
	})
	return nil
}

// client returns the client of an id: a registered one, or the address of its metadata document.
func (s *server) client(ctx context.Context, id string) (Client, error) {
	if s.isDocument(id) {
		return s.documentClient(ctx, id)
	}
	payload, signature, _ := strings.Cut(id, ".")
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(payload, clientPrefix))
	var r registration
	if err != nil || !s.SecretKey.Derived("client", payload, signature) || json.Unmarshal(data, &r) != nil {
		return Client{}, fault.New(invalidClient, "this server did not issue that client_id; clear the app's saved sign-in for Elis, so that it registers again")
	}
	return Client{ID: id, Name: r.Name, RedirectURIs: r.RedirectURIs}, nil
}

// displayName drops what could disguise a name on the consent page, such as a right-to-left override.
func displayName(name string) string {
	printable := []rune(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	return cmp.Or(string(printable[:min(len(printable), 80)]), "An unnamed app")
}
