package api

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/elis-mcp/elis/internal/access"
)

// CallTimeout leaves room to say, within 15 s, that retrying is safe.
const CallTimeout = 13 * time.Second

type callerKey struct{}

// V1 returns the group for /api/v1. Its handlers get an authenticated caller within the
// rate limit, a body of at most 1 MiB and a request context with a deadline. Each checks its own scope.
func V1(router *gin.Engine, store *access.Store, limiter *access.Limiter, log *slog.Logger) *gin.RouterGroup {
	return router.Group("/api/v1", Bounded(log), func(c *gin.Context) {
		if err := admit(c, store, limiter); err != nil {
			Fail(c, err)
		}
	})
}

// Bounded gives a request its deadline, keeps its answer out of caches, and logs the errors that handlers attach.
func Bounded(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		connection := c.Request.Context()
		ctx, cancel := context.WithTimeout(connection, CallTimeout)
		defer cancel()
		c.Request = c.Request.WithContext(ctx)
		c.Header("Cache-Control", "no-store")
		c.Next()
		if last := c.Errors.Last(); last != nil && connection.Err() == nil {
			log.Error("a request failed", "route", c.FullPath(), "error", last.Err)
		}
	}
}

func admit(c *gin.Context, store *access.Store, limiter *access.Limiter) error {
	caller, err := store.Authenticate(c.Request.Context(), c.Request.Header, access.AnyMount)
	if err != nil {
		return err
	}
	if err := limiter.Check(caller.Subject, 1); err != nil {
		return err
	}
	body, err := ReadBody(c.Request)
	c.Request.Body = io.NopCloser(bytes.NewReader(body))
	c.Set(callerKey{}, caller)
	return err
}

// CallerOf returns who a V1 request acts for.
func CallerOf(c *gin.Context) access.Caller {
	caller, _ := c.MustGet(callerKey{}).(access.Caller)
	return caller
}
