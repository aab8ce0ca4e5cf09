package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/tools"
)

// Codex repeats the instructions in every tool's description, so they stay short.
const instructions = "Elis runs multi-step work on the cheapest model that will do. Start a plan, submit tasks, get_next until done, then finish."

// newSDKHandler builds one server for all mounts and callers, since building one is slow.
func (e *endpoint) newSDKHandler() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "elis", Version: e.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		// Without listChanged, no client parks a stream here.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	for _, t := range e.Tools {
		definition := &sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema}
		if t.ReadOnly {
			definition.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
		}
		server.AddTool(definition, e.handler(t))
	}
	server.AddReceivingMiddleware(e.filterTools)
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		DisableLocalhostProtection: true, // checkOrigin does this, and knows the public address
	})
}

func (e *endpoint) filterTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil && requestOf(ctx).mount.Scoped {
			list.Tools = slices.DeleteFunc(list.Tools, func(t *sdk.Tool) bool { return e.byName[t.Name].Denial(requestOf(ctx).caller) != nil })
		}
		return result, err
	}
}

func (e *endpoint) handler(t *tools.Tool) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		r := requestOf(ctx)
		ctx, cancel := context.WithDeadline(ctx, r.deadline)
		defer cancel()
		body, err := run(ctx, t, tools.Call{Caller: r.caller, HostFamily: r.mount.HostFamily}, req.Params.Arguments)
		if err != nil {
			f := fault.Of(err)
			e.logCause(r, f)
			if code, ok := protocolErrors[f.Code]; ok {
				return nil, rpcError(code, f)
			}
			body = tools.ErrorJSON(f)
		}
		// Claude Code shows its model only the structured content, and Gemini CLI only the text.
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(body)}}, StructuredContent: body, IsError: err != nil}, nil
	}
}

// run keeps a panic from ending the process: the SDK calls tools outside the HTTP server's own recovery.
func run(ctx context.Context, t *tools.Tool, call tools.Call, arguments json.RawMessage) (body json.RawMessage, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s panicked: %v\n%s", t.Name, p, debug.Stack())
		}
	}()
	return t.Run(ctx, call, arguments)
}
