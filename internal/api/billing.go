package api

import (
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/fault"
)

// RegisterBilling adds Stripe's webhook, and the route that gives a caller its statement and a billing link.
func RegisterBilling(router *gin.Engine, v1 gin.IRoutes, service *billing.Service, log *slog.Logger) {
	v1.GET("/billing", func(c *gin.Context) {
		overview, err := overviewFor(c, service)
		if err != nil {
			Fail(c, err)
			return
		}
		c.JSON(http.StatusOK, overview)
	})
	if service == nil {
		return
	}
	router.POST(billing.WebhookPath, Bounded(log), func(c *gin.Context) {
		body, err := ReadBody(c.Request)
		if err == nil {
			err = service.Webhook(c.Request.Context(), body, c.GetHeader("Stripe-Signature"))
		}
		if err != nil {
			Fail(c, err)
			return
		}
		c.Status(http.StatusOK)
	})
}

// overviewFor asks for the scope that can run up a fee, which a refused plan would give the link to anyway.
func overviewFor(c *gin.Context, service *billing.Service) (billing.Overview, error) {
	caller := CallerOf(c)
	if denial := caller.Denial("reading the bill", access.TokenSaver, access.Admin); denial != nil {
		return billing.Overview{}, denial
	}
	if service == nil || caller.Workspace.Sample {
		return billing.Overview{}, fault.New(fault.NotFound, "this server does not bill this workspace")
	}
	return service.Overview(c.Request.Context(), caller.Workspace)
}
