package api

import (
	"io"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
)

// RegisterUsage adds the route to which hosts' hooks post measured usage.
func RegisterUsage(v1 gin.IRoutes, plans *cursor.Service) {
	v1.POST("/plans/:id/usage", func(c *gin.Context) {
		measured, err := measure(c, plans)
		if err != nil {
			Fail(c, err)
			return
		}
		c.JSON(http.StatusOK, measured)
	})
}

func measure(c *gin.Context, plans *cursor.Service) (*cursor.Measured, error) {
	caller := CallerOf(c)
	if denial := caller.Denial("posting usage", access.UsageWrite); denial != nil {
		return nil, denial
	}
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return nil, err
	}
	var a cursor.MeasureArgs
	warnings, err := args.Decode(body, &a)
	if err != nil {
		return nil, err
	}
	measured, err := plans.Measure(c.Request.Context(), caller, c.Param("id"), a)
	if err == nil {
		measured.Warn(warnings...)
	}
	return measured, err
}
