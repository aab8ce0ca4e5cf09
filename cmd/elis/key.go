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
	return withUserFlag(withWorkspaceFlag(group("key", "Manage API keys", newKeyCreateCommand(), &cobra.Command{
		Use: "list", Short: "List a workspace's or a user's keys", Args: cobra.NoArgs,
		RunE: withKeyring(func(cmd *cobra.Command, _ []string, keyring access.Keyring) error {
			keys, err := keyring.List(cmd.Context())
			if err != nil {
				return err
			}
			return outputList(cmd, keys, func(k access.Key) string {
				return fmt.Sprintf("%s  %s  %q  %v", k.ID, k.CreatedAt.Format(time.DateOnly), k.Name, k.Scopes)
			})
		}),
	}, &cobra.Command{
		Use: "revoke ID", Short: "Revoke a key, from its next call on", Args: cobra.ExactArgs(1),
		RunE: withKeyring(func(cmd *cobra.Command, args []string, keyring access.Keyring) error {
			id, err := uuid.Parse(args[0])
			if err != nil {
				return fmt.Errorf("give the key's id, as `elis key list` shows it: %w", err)
			}
			return keyring.Revoke(cmd.Context(), id)
		}),
	})), "work on this user's keys, by e-mail address, instead of a workspace's")
}

func newKeyCreateCommand() *cobra.Command {
	var name string
	var scopeNames []string
	cmd := &cobra.Command{
		Use: "create", Short: "Create a key and print it, this once", Args: cobra.NoArgs,
		RunE: withKeyring(func(cmd *cobra.Command, _ []string, keyring access.Keyring) (err error) {
			scopes := access.DefaultScopes()
			if cmd.Flags().Changed("scopes") {
				if scopes, err = access.ParseScopes(strings.Join(scopeNames, ",")); err != nil {
					return err
				}
			}
			key, err := keyring.Create(cmd.Context(), name, scopes)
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

// withKeyring makes a cobra RunE of a function that works on the keys of --user, or else of --workspace.
func withKeyring(run func(*cobra.Command, []string, access.Keyring) error) func(*cobra.Command, []string) error {
	return byFlag("user", asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
		u, err := flaggedUser(cmd, op)
		if err != nil {
			return err
		}
		return run(cmd, args, op.access.UserKeys(u))
	}), inWorkspace(func(cmd *cobra.Command, args []string, op *operator, w access.Workspace) error {
		return run(cmd, args, op.access.WorkspaceKeys(w))
	}))
}
