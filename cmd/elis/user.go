package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
)

func newUserCommand() *cobra.Command {
	return group("user", "Manage users", newUserCreateCommand(), &cobra.Command{
		Use: "list", Short: "List the users", Args: cobra.NoArgs,
		RunE: asOperator(func(cmd *cobra.Command, _ []string, op *operator) error {
			users, err := op.access.Users(cmd.Context())
			if err != nil {
				return err
			}
			return outputList(cmd, users, func(u access.User) string { return fmt.Sprintf("%s  %s", u.ID, u.Email) })
		}),
	}, &cobra.Command{
		Use: "delete EMAIL", Short: "Delete a user, with every key, token and session", Args: cobra.ExactArgs(1),
		RunE: asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
			u, err := op.access.User(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return op.access.DeleteUser(cmd.Context(), u)
		}),
	})
}

func newUserCreateCommand() *cobra.Command {
	report := func(cmd *cobra.Command, u access.User, w access.Workspace, role access.Role) error {
		return output(cmd, u, fmt.Sprintf("Created user %s, %s of workspace %s\n", u.Email, role, w.Name))
	}
	shared := inWorkspace(func(cmd *cobra.Command, args []string, op *operator, w access.Workspace) error {
		role, err := flaggedRole(cmd)
		if err != nil {
			return err
		}
		u, err := op.access.CreateUser(cmd.Context(), args[0], w, role)
		if err != nil {
			return err
		}
		return report(cmd, u, w, role)
	})
	personal := asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
		if cmd.Flags().Changed("role") {
			return errors.New("--role needs --workspace; without one the user owns a personal workspace")
		}
		u, w, err := op.access.CreatePersonalUser(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return report(cmd, u, w, access.RoleOwner)
	})
	cmd := &cobra.Command{Use: "create EMAIL", Short: "Create a user", Args: cobra.ExactArgs(1), RunE: byFlag("workspace", shared, personal)}
	cmd.Flags().String("workspace", "", "the workspace to join (default a new, personal one)")
	return withRoleFlag(cmd)
}

// byFlag makes a cobra RunE that depends on whether a flag was given.
func byFlag(name string, with, without func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed(name) {
			return with(cmd, args)
		}
		return without(cmd, args)
	}
}

// withUserFlag offers --user in place of the command's --workspace.
func withUserFlag(cmd *cobra.Command, usage string) *cobra.Command {
	cmd.PersistentFlags().String("user", "", usage)
	cmd.MarkFlagsMutuallyExclusive("user", "workspace")
	return cmd
}

func flaggedUser(cmd *cobra.Command, op *operator) (access.User, error) {
	return op.access.User(cmd.Context(), cmd.Flag("user").Value.String())
}
