package oauth

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

// The error codes of RFC 6749, RFC 7591 and RFC 8707.
const (
	invalidRequest                     = api.InvalidRequest
	invalidClient           fault.Code = "invalid_client"
	invalidGrant            fault.Code = "invalid_grant"
	invalidScope            fault.Code = "invalid_scope"
	invalidTarget           fault.Code = "invalid_target"
	invalidRedirectURI      fault.Code = "invalid_redirect_uri"
	invalidClientMetadata   fault.Code = "invalid_client_metadata"
	unsupportedGrantType    fault.Code = "unsupported_grant_type"
	unsupportedResponseType fault.Code = "unsupported_response_type"
	accessDenied            fault.Code = "access_denied"
)

// standardCodes are OAuth's names for Elis's own refusals. On none of them does a host throw its tokens away.
var standardCodes = map[fault.Code]fault.Code{
	fault.Internal:      "server_error",
	fault.Unavailable:   "temporarily_unavailable",
	fault.RateLimited:   "temporarily_unavailable",
	fault.LimitExceeded: invalidRequest,
}

// Problem is an OAuth error response.
type Problem struct {
	Code        fault.Code `json:"error"`
	Description string     `json:"error_description"`
}

// problemOf keeps to the characters that RFC 6749, section 5.2, allows in a description.
func problemOf(f *fault.Error) Problem {
	return Problem{cmp.Or(standardCodes[f.Code], f.Code), strings.Map(func(r rune) rune {
		if r == '"' {
			return '\''
		}
		if r < ' ' || r > '~' || r == '\\' {
			return '?'
		}
		return r
	}, f.Message)}
}

// endpoint serves a route that programs call. These read no cookie, so any web page may call them too.
func (s *server) endpoint(handle handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Header("Access-Control-Allow-Origin", "*")
		if c.Request.Method == http.MethodOptions {
			c.Header("Access-Control-Allow-Headers", "Authorization, Content-Type, MCP-Protocol-Version")
			c.Status(http.StatusNoContent)
			return
		}
		err := s.admit(c)
		if err == nil {
			err = handle(c)
		}
		if err != nil {
			f := refusal(c, err)
			c.JSON(api.Status(f, c.Writer.Header()), problemOf(f))
		}
	}
}

// readForm returns a POST's parameters. The query is ignored, so that no secret is taken from a URL.
func readForm(c *gin.Context) (url.Values, error) {
	if !strings.EqualFold(c.ContentType(), gin.MIMEPOSTForm) {
		return nil, fault.New(invalidRequest, "the body must be %s", gin.MIMEPOSTForm)
	}
	if err := c.Request.ParseForm(); err != nil {
		return nil, fault.New(invalidRequest, "the form could not be read: %.100s", err)
	}
	return c.Request.PostForm, checkUnambiguous(c.Request.PostForm)
}

func checkUnambiguous(params url.Values) error {
	for name, values := range params {
		if slices.ContainsFunc(values, func(v string) bool { return v != values[0] }) {
			return fault.New(invalidRequest, "the parameter %.40q was sent with different values", name)
		}
	}
	return nil
}
