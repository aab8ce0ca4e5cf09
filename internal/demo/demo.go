// Package demo is a scripted host. It drives a sample plan through the real
// endpoint, in a sample workspace, so that money and learning stay untouched.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/instance"
	"github.com/elis-mcp/elis/internal/mcpclient"
	"github.com/elis-mcp/elis/internal/planrun"
)

// Run plays the sample plan against a running server and narrates it.
func Run(ctx context.Context, out io.Writer, store *access.Store, server instance.Info) (err error) {
	workspace, err := store.SampleWorkspace(ctx)
	if err != nil {
		return err
	}
	key, err := store.CreateKey(ctx, workspace, "demo", []access.Scope{access.TokenSaver})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.RevokeKey(context.WithoutCancel(ctx), workspace, key.ID)) }()

	fmt.Fprintf(out, "A scripted host runs a sample plan. Its usage is sample data: no model is called.\n\nGoal: %s\n", goal)
	planID, err := play(ctx, out, mcpclient.Client{URL: server.URL + "/api/mcp/claude", Key: key.Secret})
	if err == nil && server.TemporalWebURL != "" {
		id := planrun.Ref{Workspace: workspace.ID, PlanID: planID}.WorkflowID()
		fmt.Fprintf(out, "\nIn Temporal Web: %s/namespaces/default/workflows/%s\n", server.TemporalWebURL, url.PathEscape(id))
	}
	return err
}

func play(ctx context.Context, out io.Writer, host mcpclient.Client) (planID string, err error) {
	quote, err := host.Start(ctx, cursor.StartArgs{Goal: goal, Context: "demo", HostBilling: "api", Constraints: cursor.Constraints{NoCommunity: true}})
	if err != nil {
		return "", err
	}
	id := args.ID(quote.PlanID)
	submitted, err := host.Submit(ctx, cursor.SubmitArgs{PlanID: id, Tasks: tasks, Begin: true})
	reply := submitted.Reply
	for wave := 1; err == nil && !reply.Done; wave++ {
		fmt.Fprintf(out, "\nWave %d%s\n", wave, describe(reply))
		var results []cursor.Result
		for _, task := range reply.ReadyTasks {
			result := execute(task)
			fmt.Fprintf(out, "  %-8s %-18s %-38s %s\n", task.Tier, task.SuggestedHostModel, task.Title, strings.TrimSuffix(fmt.Sprintf("%s: %s", result.Status, result.Error), ": "))
			results = append(results, result)
		}
		reply, err = host.Next(ctx, cursor.NextArgs{PlanID: id, GraphRevision: &reply.GraphRevision, Results: results})
	}
	if err != nil {
		return "", err
	}
	answer, err := host.Finish(ctx, cursor.FinishArgs{PlanID: id, FinalAnswer: "The API is rate limited.", Store: new(false)})
	if err != nil {
		return "", err
	}
	fmt.Fprintf(out, "\nplan_id: %s\n%s\n", answer.PlanID, strings.Join(answer.ReportCard.Lines, "\n"))
	return answer.PlanID, nil
}

func describe(reply cursor.Reply) string {
	switch {
	case reply.Transition != "":
		return fmt.Sprintf(" (%s: the failed task is escalated)", reply.Transition)
	case len(reply.ReadyTasks) > 1:
		return fmt.Sprintf(" (%d tasks in parallel)", len(reply.ReadyTasks))
	}
	return ""
}
