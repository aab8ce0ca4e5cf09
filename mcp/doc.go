// Package mcp is the MCP endpoint: the mounts, the guards in front of them, and
// the one place where refusals become HTTP statuses and JSON-RPC errors.
package mcp
