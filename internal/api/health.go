package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
)

const checkTimeout = 2 * time.Second

// Checks are what the server needs in order to serve, by name.
type Checks map[string]func(context.Context) error

// Run runs the checks together and returns the failures.
func (checks Checks) Run(ctx context.Context) map[string]error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var mu sync.Mutex
	var group sync.WaitGroup
	failures := map[string]error{}
	for name, check := range checks {
		group.Go(func() {
			if err := check(ctx); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures[name] = err
			}
		})
	}
	group.Wait()
	return failures
}

type health struct {
	Status string            `json:"status"`
	Checks map[string]string `json:"checks,omitempty"`
}

// RegisterHealth adds /healthz, which says that the process is up, and /readyz,
// which runs the checks. Both are public, so the reason for a failure is only logged.
func RegisterHealth(router gin.IRoutes, checks Checks, log *slog.Logger) {
	methods := []string{http.MethodGet, http.MethodHead}
	router.Match(methods, "/healthz", func(c *gin.Context) { c.JSON(http.StatusOK, health{Status: "ok"}) })
	router.Match(methods, "/readyz", func(c *gin.Context) {
		status, body := http.StatusOK, health{Status: "ready", Checks: map[string]string{}}
		for name := range checks {
			body.Checks[name] = "ok"
		}
		for name, err := range checks.Run(c.Request.Context()) {
			status, body.Status, body.Checks[name] = http.StatusServiceUnavailable, "not_ready", "down"
			log.Warn("not ready", "check", name, "error", err)
		}
		c.JSON(status, body)
	})
}
