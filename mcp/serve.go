package mcp

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

const maxBatch = 64

// request is one HTTP request to a mount.
type request struct {
	w     http.ResponseWriter
	http  *http.Request
	mount Mount
	body  []byte
	// The SDK detaches its handlers from the HTTP request's deadline, so it travels here.
	deadline time.Time
	caller   access.Caller
}

type requestKey struct{}

func requestOf(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

func (e *endpoint) serve(w http.ResponseWriter, req *http.Request, mount Mount) {
	r := &request{w: w, http: req, mount: mount, deadline: time.Now().Add(api.CallTimeout)}
	for _, guard := range []func(*request) error{e.checkOrigin, readBody, e.authenticate, checkMethod, e.limit, e.authorize} {
		if err := guard(r); err != nil {
			e.refuse(r, fault.Of(err))
			return
		}
	}
	e.forward(r)
}

func readBody(r *request) (err error) {
	r.body, err = api.ReadBody(r.http)
	return err
}

func (e *endpoint) authenticate(r *request) (err error) {
	ctx, cancel := context.WithDeadline(r.http.Context(), r.deadline)
	defer cancel()
	r.caller, err = e.Access.AuthenticateRequest(ctx, r.http.Header)
	return err
}

func checkMethod(r *request) error {
	if r.http.Method != http.MethodPost {
		return fault.New(methodNotAllowed, "this server is stateless and has no stream; send JSON-RPC with POST")
	}
	return nil
}

func (e *endpoint) limit(r *request) error {
	calls := 1
	if r.isBatch() {
		if calls = max(len(r.messages()), 1); calls > maxBatch {
			return fault.New(fault.LimitExceeded, "the batch has %d messages; the limit is %d", calls, maxBatch)
		}
	}
	return e.Limiter.Check(r.caller.Subject, calls)
}

// authorize refuses a Token Saver call with a real 403, on which hosts ask for consent again.
func (e *endpoint) authorize(r *request) error {
	if r.caller.Can(access.TokenSaver) {
		return nil
	}
	var denials []error
	for _, m := range r.messages() {
		if t := e.byName[m.Params.Name]; m.Method == methodCallTool && t != nil && t.Scope == access.TokenSaver {
			denials = append(denials, t.Denial(r.caller))
		}
	}
	return errors.Join(denials...)
}
