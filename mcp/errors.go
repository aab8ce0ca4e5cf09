package mcp

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/elis-mcp/elis/internal/api"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/tools"
)

// Refusals that only the transport makes.
const (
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

// rpcCodes are the JSON-RPC codes of refusals that never reached a tool. Any other is an invalid request.
var rpcCodes = map[fault.Code]int{
	fault.OAuthRequired:     codeUnauthorized,
	fault.InvalidToken:      codeUnauthorized,
	fault.InsufficientScope: codeUnauthorized,
	fault.RateLimited:       codeRateLimited,
	fault.Unavailable:       jsonrpc.CodeInternalError,
	fault.Internal:          jsonrpc.CodeInternalError,
	parseError:              jsonrpc.CodeParseError,
	methodNotFound:          jsonrpc.CodeMethodNotFound,
}

// protocolErrors are the refusals of a tool that are JSON-RPC errors rather than tool errors.
var protocolErrors = map[fault.Code]int{fault.PlanForbidden: codePlanForbidden, fault.PlanNotFound: codePlanNotFound}

// rpcError repeats the code in the message, because most hosts show their model nothing else.
func rpcError(code int, f *fault.Error) *jsonrpc.Error {
	return &jsonrpc.Error{Code: int64(code), Message: f.Error(), Data: tools.ErrorJSON(f)}
}

func (e *endpoint) refuse(r *request, f *fault.Error) {
	e.logCause(r, f)
	code, header, sent := cmp.Or(rpcCodes[f.Code], jsonrpc.CodeInvalidRequest), r.w.Header(), r.message()
	status := api.Status(f, header)
	switch {
	case code == codeUnauthorized:
		f = e.challenge(r, f)
	case f.Code == forbiddenOrigin:
		status = http.StatusForbidden
	case f.Code == methodNotAllowed:
		status = http.StatusMethodNotAllowed
		header.Set("Allow", http.MethodPost)
	case f.Code == methodNotFound && sent.ID != nil:
		status = http.StatusOK
	}
	body := args.Encode(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{"2.0", sent.ID, rpcError(code, f)})
	if f.Code == fault.OAuthRequired || f.Code == fault.InvalidToken && sent.Method != methodCallTool {
		body = tools.ErrorJSON(f)
	}
	header.Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_, _ = r.w.Write(body) // the client has gone if this fails
}

func (e *endpoint) logCause(r *request, f *fault.Error) {
	if f.Cause != nil && r.http.Context().Err() == nil {
		e.Log.Error("a call failed", "code", f.Code, "error", f.Cause)
	}
}
