package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/billing"
)

func newBillingCommand() *cobra.Command {
	list := asOperator(listHeldFees)
	review := &cobra.Command{Use: "review", Short: "Decide on the fees of flagged settlements", Args: cobra.NoArgs, RunE: list}
	review.AddCommand(
		&cobra.Command{Use: "list", Short: "List the fees that wait for a decision", Args: cobra.NoArgs, RunE: list},
		newDecisionCommand("approve", "Bill a plan's held fee", "Approved", billing.Review.Approve),
		newDecisionCommand("waive", "Cancel a plan's held fee", "Waived", billing.Review.Waive),
	)
	return group("billing", "See and review what workspaces are charged", review, withWorkspaceFlag(&cobra.Command{
		Use: "status", Short: "Show a workspace's card, balance and latest charges", Args: cobra.NoArgs, RunE: inWorkspace(showStatement),
	}))
}

func listHeldFees(cmd *cobra.Command, _ []string, op *operator) error {
	queue, err := billing.Review{DB: op.db}.List(cmd.Context())
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, held := range queue {
		fmt.Fprintf(&text, "%s  %s  %8s  %s\n", held.PlanID, held.HeldAt.UTC().Format(time.DateOnly), held.Fee, held.Workspace)
	}
	return output(cmd, queue, cmp.Or(text.String(), "No fee is waiting for review.\n"))
}

func newDecisionCommand(name, short, done string, decide func(billing.Review, context.Context, string) (billing.HeldFee, error)) *cobra.Command {
	return &cobra.Command{
		Use: name + " PLAN_ID", Short: short, Args: cobra.ExactArgs(1),
		RunE: asOperator(func(cmd *cobra.Command, args []string, op *operator) error {
			held, err := decide(billing.Review{DB: op.db}, cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return output(cmd, held, fmt.Sprintf("%s %s for plan %s of workspace %s\n", done, held.Fee, held.PlanID, held.Workspace))
		}),
	}
}

func showStatement(cmd *cobra.Command, _ []string, op *operator, w access.Workspace) error {
	st, err := billing.ReadStatement(cmd.Context(), op.db, w.ID)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Workspace        %s\nCard             %s\nAllowance used   %s this month\nOwed             %s\nHeld for review  %s\nCollected        %s\n",
		st.Workspace, st.CardState(), st.AllowanceUsed, st.Owed, st.Held, st.Collected)
	for _, c := range st.Charges {
		fmt.Fprintf(&text, "Charge           %s  %s  %s  %s\n", c.At.UTC().Format(time.DateOnly), c.ID, c.Amount, c.Outcome())
	}
	return output(cmd, st, text.String())
}
