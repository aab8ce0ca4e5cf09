package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/report"
)

func newReportCommand() *cobra.Command {
	var since string
	var asCSV bool
	cmd := &cobra.Command{
		Use: "report", Short: "Show spend, net saving, solve rate and tier mix", Args: cobra.NoArgs,
		RunE: acrossWorkspaces(func(cmd *cobra.Command, _ []string, op *operator, workspaces []access.Workspace) error {
			from, err := report.ParseSince(since, time.Now())
			if err != nil {
				return err
			}
			ownerName, err := op.access.OwnerNames(cmd.Context())
			if err != nil {
				return err
			}
			savings, err := report.Sum(cmd.Context(), op.db, workspaces, from, ownerName)
			if err != nil {
				return err
			}
			if asCSV {
				return savings.WriteCSV(cmd.OutOrStdout())
			}
			return output(cmd, savings, savings.String())
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "an age such as 7d, or a day as YYYY-MM-DD (default all time)")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	cmd.Flags().Bool("json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return withWorkspaceFilter(cmd)
}

func withWorkspaceFilter(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().String("workspace", "", "a workspace's name or id (default all)")
	return cmd
}

// acrossWorkspaces makes a cobra RunE of a function that works on the workspace that --workspace names, or else on all.
func acrossWorkspaces(run func(cmd *cobra.Command, args []string, op *operator, workspaces []access.Workspace) error) func(*cobra.Command, []string) error {
	return asOperator(func(cmd *cobra.Command, args []string, op *operator) (err error) {
		workspaces := make([]access.Workspace, 1)
		if name := cmd.Flag("workspace").Value.String(); name != "" {
			workspaces[0], err = op.access.Workspace(cmd.Context(), name)
		} else {
			workspaces, err = op.access.Workspaces(cmd.Context())
		}
		if err != nil {
			return err
		}
		return run(cmd, args, op, workspaces)
	})
}
