package mcp

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/fault"
)

const (
	maxRequestBytes = 1 << 20
	// maxDrainBytes is how much of an oversized request is read and thrown away,
	// so that its sender gets to read the refusal instead of a broken pipe.
	maxDrainBytes = 64 << 20
	maxBatch      = 64
	// callTimeout leaves room to say, within 15 s, that retrying is safe.
	callTimeout = 13 * time.Second
)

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
	r := &request{w: w, http: req, mount: mount, deadline: time.Now().Add(callTimeout)}
	for _, guard := range []func(*request) error{e.checkOrigin, readBody, e.authenticate, checkMethod, e.limit, e.authorize} {
		if err := guard(r); err != nil {
			e.refuse(r, fault.Of(err))
			return
		}
	}
	e.forward(r)
}

func readBody(r *request) (err error) {
	r.body, err = io.ReadAll(io.LimitReader(r.http.Body, maxRequestBytes+1))
	if err == nil && len(r.body) > maxRequestBytes {
		_, _ = io.CopyN(io.Discard, r.http.Body, maxDrainBytes)
		return fault.New(fault.LimitExceeded, "the request is over the limit of 1 MiB (%d bytes); send fewer or shorter tasks or results in one call", maxRequestBytes)
	}
	if err != nil {
		return fault.New(badRequest, "the request's body could not be read: %v", err)
	}
	return nil
}

func (e *endpoint) authenticate(r *request) (err error) {
	words := strings.Fields(r.http.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return fault.New(fault.OAuthRequired, "this server needs a bearer token")
	}
	ctx, cancel := context.WithDeadline(r.http.Context(), r.deadline)
	defer cancel()
	r.caller, err = e.Access.Authenticate(ctx, words[1])
	return err
}

func checkMethod(r *request) error {
	if r.http.Method != http.MethodPost {
		return fault.New(methodNotAllowed, "this server is stateless and has no stream; send JSON-RPC with POST")
	}
	return nil
}

// limited is the detail of a rate_limited refusal.
type limited struct {
	RetryAfter int `json:"retry_after"`
}

func (e *endpoint) limit(r *request) error {
	calls := 1
	if r.isBatch() {
		if calls = max(len(r.messages()), 1); calls > maxBatch {
			return fault.New(fault.LimitExceeded, "the batch has %d messages; the limit is %d", calls, maxBatch)
		}
	}
	wait := e.Limiter.Take(r.caller.Subject, calls, time.Now())
	if wait == 0 {
		return nil
	}
	seconds := int(math.Ceil(wait.Seconds()))
	refusal := fault.New(fault.RateLimited, "too many calls; retry_after is %d seconds, so wait that long before the next one", seconds)
	refusal.Detail = limited{seconds}
	return refusal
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
