package tools

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/fault"
)

// Call is who is calling a tool, and from what.
type Call struct {
	Caller access.Caller
	// HostFamily is the family that the mount stamps on plans.
	HostFamily string
}

// Result is any tool's reply.
type Result interface{ Warn(messages ...string) }

// Tool is one tool's definition.
type Tool struct {
	Name        string
	Description string
	Scope       access.Scope
	ReadOnly    bool
	Schema      *jsonschema.Schema

	run func(context.Context, Call, json.RawMessage) (json.RawMessage, error)
}

// define completes a tool with the schema and the decoder of its argument type.
func define[A any](t Tool, run func(context.Context, Call, A) (Result, error)) *Tool {
	t.Schema = args.Schema[A]()
	t.run = func(ctx context.Context, call Call, raw json.RawMessage) (json.RawMessage, error) {
		var a A
		warnings, err := args.Decode(raw, &a)
		if err != nil {
			return nil, err
		}
		result, err := run(ctx, call.claiming(a), a)
		if err != nil {
			return nil, err
		}
		result.Warn(warnings...)
		return args.Encode(result), nil
	}
	return &t
}

// Denial returns why the caller may not use the tool, or nil.
func (t *Tool) Denial(caller access.Caller) *fault.Error {
	return caller.Denial(t.Name, t.Scope)
}

// Run checks the caller, decodes the arguments and returns the result as compact JSON.
func (t *Tool) Run(ctx context.Context, call Call, arguments json.RawMessage) (json.RawMessage, error) {
	if denial := t.Denial(call.Caller); denial != nil {
		return nil, denial
	}
	return t.run(ctx, call, arguments)
}

// ErrorJSON is a refusal as one object: its code, its message and the fields of its detail.
func ErrorJSON(e *fault.Error) json.RawMessage {
	head := args.Encode(e)
	if e.Detail == nil {
		return head
	}
	return slices.Concat(head[:len(head)-1], []byte(","), args.Encode(e.Detail)[1:])
}
