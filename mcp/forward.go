package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/fault"
)

// forward hands a guarded request to the SDK.
func (e *endpoint) forward(r *request) {
	req := r.http.WithContext(context.WithValue(r.http.Context(), requestKey{}, r))
	req.Body = io.NopCloser(bytes.NewReader(r.body))
	// Every reply is JSON, so a client need not also accept a stream.
	req.Header.Set("Accept", "application/json, text/event-stream")
	w := &plainErrors{ResponseWriter: r.w}
	e.sdk.ServeHTTP(w, req)
	if w.status == 0 {
		return
	}
	text := strings.TrimSpace(w.text.String())
	switch err := json.Unmarshal(r.body, new(json.RawMessage)); {
	case w.status >= http.StatusInternalServerError:
		e.refuse(r, fault.Down("the server", nil))
	case err != nil:
		e.refuse(r, fault.New(parseError, "the body is not JSON: %v", err))
	case strings.HasPrefix(text, "JSON RPC not handled"):
		e.refuse(r, fault.New(methodNotFound, "this server has no method %.100q", r.message().Method))
	default:
		e.refuse(r, fault.New(api.InvalidRequest, "%.300s", text))
	}
}

// plainErrors holds back the SDK's plain-text errors, so that they can be sent as JSON-RPC.
type plainErrors struct {
	http.ResponseWriter
	status int
	text   strings.Builder
}

func (w *plainErrors) WriteHeader(status int) {
	if status >= http.StatusBadRequest && strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") {
		w.status = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *plainErrors) Write(p []byte) (int, error) {
	if w.status != 0 {
		return w.text.Write(p)
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap lets the SDK flush.
func (w *plainErrors) Unwrap() http.ResponseWriter { return w.ResponseWriter }
