package main

import (
	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/demo"
	"github.com/elis-mcp/elis/internal/instance"
)

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Run a sample plan through the running server", Args: cobra.NoArgs,
		RunE: asOperator(func(cmd *cobra.Command, _ []string, op *operator) error {
			server, err := instance.Find(op.config.DataDir)
			if err != nil {
				return err
			}
			return demo.Run(cmd.Context(), cmd.OutOrStdout(), op.access, server)
		}),
	}
}
