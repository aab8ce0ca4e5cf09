package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
)

func newMemberCommand() *cobra.Command {
	return withWorkspaceFlag(group("member", "Manage a workspace's members", withRoleFlag(&cobra.Command{
		Use: "add EMAIL", Aliases: []string{"set"}, Short: "Add a user to a workspace, or change their role there", Args: cobra.ExactArgs(1),
		RunE: onMember(func(cmd *cobra.Command, op *operator, w access.Workspace, u access.User) error {
			role, err := flaggedRole(cmd)
			if err != nil {
				return err
			}
			if err := op.access.SetMember(cmd.Context(), w, u, role); err != nil {
				return err
			}
			return output(cmd, access.Member{User: u, Role: role}, fmt.Sprintf("%s is now %s of workspace %s\n", u.Email, role, w.Name))
		}),
	}), &cobra.Command{
		Use: "list", Short: "List a workspace's members", Args: cobra.NoArgs,
		RunE: inWorkspace(func(cmd *cobra.Command, _ []string, op *operator, w access.Workspace) error {
			members, err := op.access.Members(cmd.Context(), w)
			if err != nil {
				return err
			}
			return outputList(cmd, members, func(m access.Member) string { return fmt.Sprintf("%-6s  %s", m.Role, m.Email) })
		}),
	}, &cobra.Command{
		Use: "remove EMAIL", Short: "Take a user out of a workspace, from their next call on", Args: cobra.ExactArgs(1),
		RunE: onMember(func(cmd *cobra.Command, op *operator, w access.Workspace, u access.User) error {
			return op.access.RemoveMember(cmd.Context(), w, u)
		}),
	}))
}

// onMember is inWorkspace for a command whose argument is a user's address.
func onMember(run func(*cobra.Command, *operator, access.Workspace, access.User) error) func(*cobra.Command, []string) error {
	return inWorkspace(func(cmd *cobra.Command, args []string, op *operator, w access.Workspace) error {
		u, err := op.access.User(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, op, w, u)
	})
}

func withRoleFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("role", string(access.RoleEditor), "owner, admin, editor or viewer")
	return cmd
}

func flaggedRole(cmd *cobra.Command) (access.Role, error) {
	return access.ParseRole(cmd.Flag("role").Value.String())
}
