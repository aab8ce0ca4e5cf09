package cursor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/clip"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/plan"
	"github.com/elis-mcp/elis/internal/planstore"
)

func (d *draft) results(results []Result) error {
	if err := checkCount("results", len(results), maxListItems); err != nil {
		return err
	}
	for i := range results {
		if err := d.result(fmt.Sprintf("results[%d]", i), &results[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) result(field string, r *Result) error {
	out := plan.Result{TaskID: string(r.TaskID)}
	if r.Ticket != "" {
		ticket, err := d.ticket(field+".ticket", r.Ticket)
		if err != nil {
			return err
		}
		if out.TaskID != "" && out.TaskID != ticket.Task {
			return fault.New(fault.InvalidArguments, "%s has task_id %.128q but the ticket of task %q; send the one that is right", field, out.TaskID, ticket.Task)
		}
		out.TaskID, out.Attempt = ticket.Task, ticket.Attempt
	}
	if err := checkID(field+".task_id", out.TaskID); err != nil {
		return err
	}
	text, clipped := reportText(r)
	if clipped {
		d.Warnf("%s: the report passed %d KB and was clipped", d.step(out), maxReportBytes>>10)
	}
	out.Report = plan.Report{
		Status: r.Status, Text: planstore.Put(d.texts, d.planID, text),
		HasReason: strings.TrimSpace(text.Reason) != "", HasEvidence: len(text.Evidence) > 0,
		Usage: d.usage(d.step(out), r.Usage),
	}
	d.call.Results = append(d.call.Results, out)
	return nil
}

// step names a result in a warning.
func (d *draft) step(r plan.Result) string {
	if id := cmp.Or(r.TaskID, d.call.Executor.Task); id != "" {
		return "task " + id
	}
	return "previous_result"
}

// reportText fits a report within its bound by clipping its longest parts.
func reportText(r *Result) (text planstore.Report, clipped bool) {
	texts := []string{string(r.Summary), string(r.Error), string(r.Reason)}
	lists := [][]string{args.Strings(r.Evidence), args.Strings(r.Steps), args.Strings(r.Artifacts)}
	sizes := []int{len(texts[0]), len(texts[1]), len(texts[2]), clip.Size(lists[0]...), clip.Size(lists[1]...), clip.Size(lists[2]...)}
	share := clip.Share(sizes, maxReportBytes)
	return planstore.Report{
		Summary: clip.Text(texts[0], share), Error: clip.Text(texts[1], share), Reason: clip.Text(texts[2], share),
		Evidence: clip.List(lists[0], share), Steps: clip.List(lists[1], share), Artifacts: clip.List(lists[2], share),
	}, slices.Max(sizes) > share
}
