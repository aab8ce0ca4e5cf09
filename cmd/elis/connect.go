package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/config"
	"github.com/elis-mcp/elis/internal/hosts/setup"
	"github.com/elis-mcp/elis/internal/instance"
	"github.com/elis-mcp/elis/internal/oauth/signin"
)

const hostNames = "claude_code, codex, copilot, gemini_cli or antigravity"

func newConnectCommand() *cobra.Command {
	var r setup.Request
	var oauth, remove bool
	cmd := &cobra.Command{
		Use:   "connect [HOST]",
		Short: "Set up a coding host in this project: MCP server, /elis and usage hook",
		Long: "Shows a diff, then sets up HOST (" + hostNames + ") in this project.\n" +
			"With no HOST it takes the hosts already connected here, or else those installed.\n" +
			"Run it again to upgrade: it remembers the server and the way of signing in.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, err := setup.ThisMachine()
			if err != nil {
				return err
			}
			r.Host = cmp.Or(args...)
			if r.URL != "" {
				r.Key = cmp.Or(r.Key, os.Getenv("ELIS_API_KEY"))
			}
			if cmd.Flags().Changed("oauth") {
				r.OAuth = &oauth
			}
			c := setup.Command{Machine: machine, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), LocalServer: findLocalServer, SignIn: signin.UsageKey}
			if remove {
				return c.Remove(r)
			}
			return c.Connect(cmd.Context(), r)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&r.URL, "url", "", "the address of a remote server")
	flags.StringVar(&r.Key, "key", "", "a token_saver key for the server; with --url, ELIS_API_KEY is the default")
	flags.BoolVar(&r.Local, "local", false, "go back from a remote server to the local one")
	flags.StringVar(&r.Workspace, "workspace", "", `the local server's workspace (default: the one last used, or "`+access.FirstWorkspace+`")`)
	flags.BoolVar(&oauth, "oauth", false, "give the host no key, and let it sign in through the browser")
	flags.BoolVarP(&r.Yes, "yes", "y", false, "do not ask before writing")
	flags.BoolVar(&r.DryRun, "dry-run", false, "show the diff and change nothing")
	flags.BoolVar(&remove, "remove", false, "undo the setup")
	cmd.MarkFlagsMutuallyExclusive("url", "local", "remove")
	cmd.MarkFlagsMutuallyExclusive("url", "workspace", "remove")
	cmd.MarkFlagsMutuallyExclusive("key", "workspace", "remove")
	return cmd
}

func findLocalServer() (setup.LocalServer, error) {
	cfg, err := config.Load()
	if err != nil {
		return setup.LocalServer{}, err
	}
	server, err := instance.Find(cfg.DataDir)
	return setup.LocalServer{URL: server.PublicURL, Mint: mintLocalKey}, err
}

func mintLocalKey(ctx context.Context, workspace, name, scope string) (string, error) {
	op, err := openOperator(ctx)
	if err != nil {
		return "", err
	}
	defer op.db.Close()
	w, err := op.access.Workspace(ctx, cmp.Or(workspace, access.FirstWorkspace))
	if err != nil {
		return "", err
	}
	key, err := op.access.CreateKey(ctx, w, name, []access.Scope{access.Scope(scope)})
	return key.Secret, err
}
