package main

import (
	"context"
	"fmt"
	"io"

	"github.com/elis-mcp/elis/internal/instance"
)

// welcome prints the server's addresses. A new local database also gets its first workspace and key.
func welcome(ctx context.Context, out io.Writer, a *app, info instance.Info, local bool) (err error) {
	var key string
	if local {
		if key, err = a.access.Bootstrap(ctx); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "Elis is serving.\n\n  MCP URL:       %s/api/mcp\n", info.PublicURL)
	if info.TemporalWebURL != "" {
		fmt.Fprintf(out, "  Temporal Web:  %s\n", info.TemporalWebURL)
	}
	if key == "" {
		fmt.Fprint(out, "\nMake a key with `elis key create --workspace NAME`, or see a plan run with `elis demo`.\n")
		return nil
	}
	fmt.Fprintf(out, `
Connect Claude Code with this line. Its key is shown only this once.

  claude mcp add --transport http elis %s/api/mcp/claude --header "Authorization: Bearer %s"

To see a plan run, type `+"`elis demo`"+` in another terminal.
`, info.PublicURL, key)
	return nil
}
