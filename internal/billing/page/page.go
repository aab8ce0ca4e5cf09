package page

import (
	_ "embed"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/billing"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/oauth"
	"github.com/elis-mcp/elis/internal/pricing"
)

// stripeCallsAMinute bounds, for each workspace, how much of the operator's Stripe rate limit a link can spend.
const stripeCallsAMinute = 20

//go:embed page.html
var source string

var write = oauth.NewPage(source)

// view is what page.html shows.
type view struct {
	billing.Overview
	// Returned says that the person has just come back from Checkout.
	Returned bool
}

func (v view) Percent() string           { return fmt.Sprintf("%.4g%%", 100*v.FeeShare) }
func (v view) Credit() pricing.Micros    { return -v.Owed }
func (v view) Monthly() pricing.Micros   { return pricing.FromUSD(*v.Allowance.MonthlyUSD) }
func (v view) Remaining() pricing.Micros { return pricing.FromUSD(*v.Allowance.RemainingUSD) }

type server struct {
	service *billing.Service
	limiter *access.Limiter
}

// Register adds the page, unless billing is off.
func Register(router *gin.Engine, service *billing.Service, log *slog.Logger) {
	if service == nil {
		return
	}
	s := server{service, access.NewLimiter(stripeCallsAMinute)}
	link := router.Group(billing.PagePath+":token", api.Bounded(log))
	link.GET("", s.linked(s.show))
	link.POST("", s.linked(s.checkout))
}

// linked serves the holder of a good link. No cookie counts here, so there is no request to forge.
func (s server) linked(handle func(*gin.Context, billing.Visit) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		visit, err := s.service.Open(c.Param("token"))
		if err == nil {
			err = handle(c, visit)
		}
		if err == nil {
			return
		}
		f := fault.Of(err)
		if f.Cause != nil {
			_ = c.Error(f.Cause) // it returns its argument
		}
		if err := oauth.WriteMessage(c.Writer, api.Status(f, c.Writer.Header()), "That did not work", f.Message); err != nil {
			_ = c.AbortWithError(http.StatusInternalServerError, err)
		}
	}
}

func (s server) show(c *gin.Context, visit billing.Visit) (err error) {
	var v view
	// The person can be back before the webhook is. If Stripe cannot be asked now, the webhook still follows.
	if _, v.Returned = c.GetQuery(billing.Returned); v.Returned && s.limiter.Check(visit.Workspace.String(), 1) == nil {
		if err := s.service.SyncCard(c.Request.Context(), visit.Workspace); err != nil {
			_ = c.Error(fault.Of(err).Cause)
		}
	}
	if v.Overview, err = s.service.Overview(c.Request.Context(), access.Workspace{ID: visit.Workspace}); err != nil {
		return err
	}
	return write(c.Writer, v)
}

func (s server) checkout(c *gin.Context, visit billing.Visit) error {
	if err := s.limiter.Check(visit.Workspace.String(), 1); err != nil {
		return err
	}
	address, err := s.service.Checkout(c.Request.Context(), visit)
	if err == nil {
		c.Redirect(http.StatusSeeOther, address)
	}
	return err
}
