package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/instance"
	"github.com/elis-mcp/elis/internal/oauth"
)

type loginLink struct {
	URL  string `json:"url"`
	User string `json:"user"`
}

func newLoginLinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "login-link", Short: "Print a one-time sign-in link for a user, or for a workspace's owner", Args: cobra.NoArgs,
		RunE: asOperator(func(cmd *cobra.Command, _ []string, op *operator) error {
			publicURL, err := op.publicURL()
			if err != nil {
				return err
			}
			u, err := userOrOwner(cmd, op)
			if err != nil {
				return err
			}
			secret, err := op.access.CreateLink(cmd.Context(), u)
			if err != nil {
				return err
			}
			link := loginLink{URL: oauth.LinkURL(publicURL, secret), User: u.Email}
			cmd.PrintErrf("This link signs in %s, once, within %.0f minutes.\n", u.Email, access.LinkTTL.Minutes())
			return output(cmd, link, link.URL+"\n")
		}),
	}
	cmd.Flags().Bool("json", false, "print JSON")
	return withUserFlag(withWorkspaceFlag(cmd), "the user's e-mail address (default the workspace's owner)")
}

func userOrOwner(cmd *cobra.Command, op *operator) (access.User, error) {
	if cmd.Flags().Changed("user") {
		return flaggedUser(cmd, op)
	}
	return ownerOf(cmd.Context(), op.access, cmd.Flag("workspace").Value.String())
}

func ownerOf(ctx context.Context, store *access.Store, workspace string) (access.User, error) {
	w, err := store.Workspace(ctx, workspace)
	if err != nil {
		return access.User{}, err
	}
	return store.Owner(ctx, w)
}

// publicURL is the server's address for browsers.
func (op *operator) publicURL() (string, error) {
	if op.config.PublicURL != "" {
		return op.config.PublicURL, nil
	}
	server, err := instance.Find(op.config.DataDir)
	if err != nil {
		return "", fmt.Errorf("set ELIS_PUBLIC_URL to the server's address: %w", err)
	}
	return server.PublicURL, nil
}
