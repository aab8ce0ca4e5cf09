package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
)

func newKeyCommand() *cobra.Command {
	return withWorkspaceFlag(group("key", "Manage API keys", newKeyCreateCommand(), &cobra.Command{
		Use: "list", Short: "List a workspace's keys", Args: cobra.NoArgs,
		RunE: inWorkspace(func(cmd *cobra.Command, _ []string, op *operator, w access.Workspace) error {
			keys, err := op.access.Keys(cmd.Context(), w)
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, k := range keys {
				fmt.Fprintf(&text, "%s  %s  %q  %v\n", k.ID, k.CreatedAt.Format(time.DateOnly), k.Name, k.Scopes)
			}
			return output(cmd, keys, text.String())
		}),
	}, &cobra.Command{
		Use: "revoke ID", Short: "Revoke a key, from its next call on", Args: cobra.ExactArgs(1),
		RunE: inWorkspace(func(cmd *cobra.Command, args []string, op *operator, w access.Workspace) error {
			id, err := uuid.Parse(args[0])
			if err != nil {
				return fmt.Errorf("give the key's id, as `elis key list` shows it: %w", err)
			}
			return op.access.RevokeKey(cmd.Context(), w, id)
		}),
	}))
}

func newKeyCreateCommand() *cobra.Command {
	var name string
	var scopeNames []string
	cmd := &cobra.Command{
		Use: "create", Short: "Create a key and print it, this once", Args: cobra.NoArgs,
		RunE: inWorkspace(func(cmd *cobra.Command, _ []string, op *operator, w access.Workspace) (err error) {
			scopes := access.DefaultScopes()
			if cmd.Flags().Changed("scopes") {
				if scopes, err = access.ParseScopes(strings.Join(scopeNames, ",")); err != nil {
					return err
				}
			}
			key, err := op.access.CreateKey(cmd.Context(), w, name, scopes)
			if err != nil {
				return err
			}
			return output(cmd, key, key.Secret+"\n")
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "what the key is for")
	cmd.Flags().StringSliceVar(&scopeNames, "scopes", nil, "comma-separated scopes (default all but admin)")
	return cmd
}
