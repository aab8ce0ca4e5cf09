// Package api is the HTTP surface besides MCP.
package api
