package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/usage"
)

func newHookCommand() *cobra.Command {
	var connections string
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Post an executor's measured usage; hosts run this themselves",
		// No command line may make a hook fail, not even one written by a later version.
		Args:               cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, args []string) {
			usage.Hook(cmd.Context(), cmp.Or(args...), connections, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	usual, _ := connection.DefaultPath() // Without a home directory, the hook says that it is not connected.
	cmd.Flags().StringVar(&connections, "connections", usual, "the file in which connect recorded the server and key")
	return cmd
}
