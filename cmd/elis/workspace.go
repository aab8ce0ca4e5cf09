package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
)

func newWorkspaceCommand() *cobra.Command {
	return group("workspace", "Manage workspaces", &cobra.Command{
		Use: "create NAME", Short: "Create a workspace", Args: cobra.ExactArgs(1),
		RunE: asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
			w, err := op.access.CreateWorkspace(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return output(cmd, w, fmt.Sprintf("Created workspace %s (%s)\n", w.Name, w.ID))
		}),
	}, &cobra.Command{
		Use: "list", Short: "List the workspaces", Args: cobra.NoArgs,
		RunE: asOperator(func(cmd *cobra.Command, _ []string, op *operator) error {
			all, err := op.access.Workspaces(cmd.Context())
			if err != nil {
				return err
			}
			return outputList(cmd, all, func(w access.Workspace) string { return fmt.Sprintf("%s  %s", w.ID, w.Name) })
		}),
	})
}

// inWorkspace makes a cobra RunE of a function that works in the workspace that --workspace names.
func inWorkspace(run func(cmd *cobra.Command, args []string, op *operator, w access.Workspace) error) func(*cobra.Command, []string) error {
	return asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
		w, err := op.access.Workspace(cmd.Context(), cmd.Flag("workspace").Value.String())
		if err != nil {
			return err
		}
		return run(cmd, args, op, w)
	})
}

func withWorkspaceFlag(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().String("workspace", access.FirstWorkspace, "the workspace's name or id")
	return cmd
}

// outputList is output for a list, whose text is a line for each item.
func outputList[T any](cmd *cobra.Command, items []T, line func(T) string) error {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(line(item) + "\n")
	}
	return output(cmd, items, text.String())
}
