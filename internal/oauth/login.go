package oauth

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/fault"
)

// LinkURL is the one-time sign-in address for a link's secret.
func LinkURL(publicURL, secret string) string { return publicURL + linkPath + "?token=" + secret }

type loginPage struct {
	// Base is the public address. Cookies are set there, whatever name this page was opened by.
	Base string
	// Provider is the OIDC provider's host, if there is one.
	Provider string
	// ForApp says that a consent is waiting.
	ForApp bool
}

func (s *server) showLogin(c *gin.Context) error {
	_, err := s.Access.SessionUser(c.Request.Context(), s.cookie(c, sessionCookie))
	if err == nil {
		return s.goTo(c, s.takeCookie(c, returnCookie))
	}
	if !fault.Is(err, fault.OAuthRequired) {
		return err
	}
	page := loginPage{Base: s.issuer, ForApp: strings.HasPrefix(s.cookie(c, returnCookie), authorizePath)}
	if provider, err := url.Parse(s.Provider.Issuer); err == nil {
		page.Provider = provider.Host
	}
	return render(c, http.StatusOK, "login", page)
}

// showLink leaves the link unused, since chat apps and mail scanners open links before people do.
func (s *server) showLink(c *gin.Context) error {
	// The sign-in page's form sends a whole pasted link.
	pasted := strings.TrimSpace(c.Query("token"))
	_, secret, _ := strings.Cut(pasted, "?token=")
	secret = cmp.Or(secret, pasted)
	user, err := s.Access.LinkUser(c.Request.Context(), secret)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, "link", struct{ Email, Token string }{user.Email, secret})
}

func (s *server) redeemLink(c *gin.Context) error {
	user, err := s.Access.RedeemLink(c.Request.Context(), c.PostForm("token"))
	if err != nil {
		return err
	}
	return s.signIn(c, user)
}
