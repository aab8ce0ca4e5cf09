package mcp

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/tools"
)

// Refusals that only the transport makes.
const (
	badRequest       fault.Code = "invalid_request"
	parseError       fault.Code = "parse_error"
	methodNotFound   fault.Code = "method_not_found"
	methodNotAllowed fault.Code = "method_not_allowed"
	forbiddenOrigin  fault.Code = "forbidden_origin"
)

// Elis's own JSON-RPC error codes.
const (
	codeUnauthorized  = -32001
	codePlanForbidden = -32003
	codePlanNotFound  = -32004
	codeRateLimited   = -32005
)

// wire is how a refusal that never reached a tool is sent.
var wire = map[fault.Code]struct{ status, code int }{
	fault.OAuthRequired:     {http.StatusUnauthorized, codeUnauthorized},
	fault.InvalidToken:      {http.StatusUnauthorized, codeUnauthorized},
	fault.InsufficientScope: {http.StatusForbidden, codeUnauthorized},
	fault.RateLimited:       {http.StatusTooManyRequests, codeRateLimited},
	fault.LimitExceeded:     {http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest},
	fault.Unavailable:       {http.StatusServiceUnavailable, jsonrpc.CodeInternalError},
	fault.Internal:          {http.StatusInternalServerError, jsonrpc.CodeInternalError},
	parseError:              {http.StatusBadRequest, jsonrpc.CodeParseError},
	methodNotFound:          {http.StatusOK, jsonrpc.CodeMethodNotFound},
	methodNotAllowed:        {http.StatusMethodNotAllowed, jsonrpc.CodeInvalidRequest},
	forbiddenOrigin:         {http.StatusForbidden, jsonrpc.CodeInvalidRequest},
}

// protocolErrors are the refusals of a tool that are JSON-RPC errors rather than tool errors.
var protocolErrors = map[fault.Code]int{fault.PlanForbidden: codePlanForbidden, fault.PlanNotFound: codePlanNotFound}

// rpcError repeats the code in the message, because most hosts show their model nothing else.
func rpcError(code int, f *fault.Error) *jsonrpc.Error {
	return &jsonrpc.Error{Code: int64(code), Message: f.Error(), Data: tools.ErrorJSON(f)}
}

func (e *endpoint) refuse(r *request, f *fault.Error) {
	e.logCause(r, f)
	how, header, sent := wire[f.Code], r.w.Header(), r.message()
	switch detail, isLimited := f.Detail.(limited); {
	case how.code == codeUnauthorized:
		f = e.challenge(r, f)
	case isLimited:
		header.Set("Retry-After", strconv.Itoa(detail.RetryAfter))
	case f.Code == methodNotAllowed:
		header.Set("Allow", http.MethodPost)
	case f.Code == methodNotFound && sent.ID == nil:
		how.status = http.StatusBadRequest
	}
	body := args.Encode(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{"2.0", sent.ID, rpcError(cmp.Or(how.code, jsonrpc.CodeInvalidRequest), f)})
	if f.Code == fault.OAuthRequired || f.Code == fault.InvalidToken && sent.Method != methodCallTool {
		body = tools.ErrorJSON(f)
	}
	header.Set("Content-Type", "application/json")
	r.w.WriteHeader(cmp.Or(how.status, http.StatusBadRequest))
	_, _ = r.w.Write(body) // the client has gone if this fails
}

func (e *endpoint) logCause(r *request, f *fault.Error) {
	if f.Cause != nil && r.http.Context().Err() == nil {
		e.Log.Error("a call failed", "code", f.Code, "error", f.Cause)
	}
}
