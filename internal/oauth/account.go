package oauth

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

type accountPage struct {
	visitor
	Workspaces []workspaceApps
}

type workspaceApps struct {
	access.Membership
	Apps []app
}

// app is a live grant, as its user sees it.
type app struct {
	ID     uuid.UUID
	Name   string
	Mount  string
	Scopes []access.Scope
	Since  time.Time
}

func (s *server) showAccount(c *gin.Context, v visitor) error {
	memberships, err := s.Access.Memberships(c.Request.Context(), v.User)
	if err != nil {
		return err
	}
	page := accountPage{visitor: v}
	for _, m := range memberships {
		apps, err := postgres.Rows[app](c.Request.Context(), s.DB, m.ID,
			"SELECT id, client_name, mount, scopes, created_at FROM oauth_grants WHERE user_id = $1 AND revoked_at IS NULL ORDER BY created_at DESC", v.ID)
		if err != nil {
			return err
		}
		page.Workspaces = append(page.Workspaces, workspaceApps{m, apps})
	}
	return render(c, http.StatusOK, "account", page)
}

func (s *server) disconnect(c *gin.Context, v visitor) error {
	m, err := s.chosenWorkspace(c, v)
	if err != nil {
		return err
	}
	grant, err := uuid.Parse(c.PostForm("app"))
	if err != nil {
		return fault.New(invalidRequest, "the form names no app to disconnect")
	}
	err = s.DB.Batch(c.Request.Context(), m.ID, func(b *pgx.Batch) { b.Queue(revokeGrant+" AND user_id = $2", grant, v.ID) })
	if err != nil {
		return err
	}
	return s.goTo(c, accountPath)
}
