package api

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
)

// Me is the reply of GET /api/v1/me.
type Me struct {
	Workspace   string `json:"workspace"`
	WorkspaceID string `json:"workspace_id"`
	// Scopes are those of the credential that the role allows.
	Scopes []access.Scope `json:"scopes"`
	Role   access.Role    `json:"role,omitempty"`
}

// KeyRequest is the body of POST /api/v1/keys.
type KeyRequest struct {
	Scopes []access.Scope `json:"scopes"`
	Name   string         `json:"name"`
}

// RegisterAccount adds the routes by which a credential describes itself and mints a usage key.
func RegisterAccount(v1 gin.IRoutes, store *access.Store) {
	v1.GET("/me", func(c *gin.Context) {
		caller := CallerOf(c)
		usable := slices.DeleteFunc(slices.Clone(caller.Scopes), func(s access.Scope) bool { return !caller.Can(s) })
		c.JSON(http.StatusOK, Me{Workspace: caller.Workspace.Name, WorkspaceID: caller.Workspace.ID.String(), Scopes: usable, Role: caller.Role})
	})
	v1.POST("/keys", func(c *gin.Context) {
		key, err := mintKey(c, store)
		if err != nil {
			Fail(c, err)
			return
		}
		c.JSON(http.StatusOK, key)
	})
}

func mintKey(c *gin.Context, store *access.Store) (access.Key, error) {
	var request KeyRequest
	if err := Decode(c, &request); err != nil {
		return access.Key{}, err
	}
	if !slices.Equal(request.Scopes, []access.Scope{access.UsageWrite}) {
		return access.Key{}, fault.New(fault.InvalidArguments, "scopes must be [%q]; other keys come from `elis key create`", access.UsageWrite)
	}
	return store.MintUsageKey(c.Request.Context(), CallerOf(c), request.Name)
}
