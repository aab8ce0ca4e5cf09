package oauth

import (
	"encoding/base64"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	sessionCookie = "session"
	// returnCookie is where to go after signing in. It is a cookie because a link opens in another tab.
	returnCookie = "return"
	stateCookie  = "state"
)

// cookieName has the port, since cookies ignore ports and two servers may share a machine.
// Over HTTPS, the prefix keeps a sibling subdomain from planting one.
func (s *server) cookieName(purpose string) string {
	name := "elis_" + purpose + s.PublicURL.Port()
	if s.PublicURL.Scheme == "https" {
		return "__Host-" + name
	}
	return name
}

// setCookie is Lax rather than Strict, because people arrive from their host and from their provider.
func (s *server) setCookie(c *gin.Context, purpose, value string, ttl time.Duration) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: s.cookieName(purpose), Value: base64.RawURLEncoding.EncodeToString([]byte(value)), Path: "/", MaxAge: int(ttl.Seconds()),
		HttpOnly: true, Secure: s.PublicURL.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

// cookie is empty if the browser sent none, or a broken one.
func (s *server) cookie(c *gin.Context, purpose string) string {
	sent, _ := c.Cookie(s.cookieName(purpose))
	value, err := base64.RawURLEncoding.DecodeString(sent)
	if err != nil {
		return ""
	}
	return string(value)
}

// takeCookie reads a cookie and deletes it.
func (s *server) takeCookie(c *gin.Context, purpose string) string {
	s.setCookie(c, purpose, "", -time.Second)
	return s.cookie(c, purpose)
}
