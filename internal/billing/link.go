package billing

import (
	"crypto/hmac"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/elis-mcp/elis/internal/fault"
)

// PagePath is where the billing page is served, followed by a link's token.
const PagePath = "/billing/"

// linkTTL is as long as a Checkout Session lasts by default.
const linkTTL = 24 * time.Hour

// Link returns the address of a workspace's billing page. It needs no sign-in, because a
// service key has no user; whoever holds it can read the statement and add a card, and no more.
func (s *Service) Link(workspace uuid.UUID) string {
	return s.opts.PublicURL + PagePath + s.token(workspace, time.Now().Add(linkTTL).Unix())
}

func (s *Service) token(workspace uuid.UUID, expires int64) string {
	claim := fmt.Sprintf("%s.%d", workspace, expires)
	return claim + "." + s.opts.LinkKey.Derive("billing link", claim)
}

// Visit is the use of a good link.
type Visit struct {
	Workspace uuid.UUID
	link      string
}

// Open checks a link's token.
func (s *Service) Open(token string) (Visit, error) {
	id, rest, _ := strings.Cut(token, ".")
	seconds, _, _ := strings.Cut(rest, ".")
	// A part that does not parse is zero, and the token made from it then differs.
	workspace, _ := uuid.Parse(id)
	expires, _ := strconv.ParseInt(seconds, 10, 64)
	switch {
	case !hmac.Equal([]byte(token), []byte(s.token(workspace, expires))):
		return Visit{}, fault.New(fault.NotFound, "this billing link is not valid; check that all of it was copied")
	case time.Now().Unix() > expires:
		return Visit{}, fault.New(fault.NotFound, "this billing link has expired; repeat the call that gave it to you to get a new one")
	}
	return Visit{Workspace: workspace, link: s.opts.PublicURL + PagePath + token}, nil
}
