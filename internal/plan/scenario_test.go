package plan

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/tier"
)

// A scenario file holds scenarios that each start with "== name". A line is a
// call, then "->" and the reply. The parts of one call are joined by " + ":
//
//	submit a; b after a large       append …   replace …   refine a into …
//	report a ok; b#2 failed why     "b#2" is a ticket, "_" no id; further words are the text
//	as a#1                          the call is that executor's
//	next   delegate   rev 1   release a#1   abort   finish
//
// "limits ATTEMPTS REPLANS CAP" and "wait 31s" stand alone. A reply shows a ready
// task's attempt and tier unless they are 1 and nano, and the revision when it changes.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, scenario := range strings.Split(string(text), "== ")[1:] {
			name, script, _ := strings.Cut(scenario, "\n")
			t.Run(name, func(t *testing.T) { play(t, script) })
		}
	}
}

func play(t *testing.T, script string) {
	p, now := New(Limits{MaxAttempts: 2, MaxReplans: 2}), time.Unix(0, 0)
	for line := range strings.Lines(script) {
		input, want, _ := strings.Cut(line, " ->")
		words := strings.Fields(input)
		switch {
		case len(words) == 0:
		case words[0] == "limits":
			p = New(Limits{MaxAttempts: number(words[1]), MaxReplans: number(words[2]), MaxCost: pricing.Micros(number(words[3]))})
		case words[0] == "wait":
			d, err := time.ParseDuration(words[1])
			require.NoError(t, err)
			now = now.Add(d)
		default:
			next, reply := p.Apply(parseCall(strings.TrimSpace(input)), now)
			require.Equal(t, strings.TrimSpace(want), describeReply(p, reply), "%s\n%+v", line, reply.Refusal)
			p = next
		}
	}
}

func number(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func parseCall(input string) Call {
	c := Call{Begin: !strings.HasPrefix(input, "submit") && !strings.Contains(input, "finish")}
	for part := range strings.SplitSeq(input, " + ") {
		switch verb, rest, _ := strings.Cut(part, " "); verb {
		case "submit":
			c.Tasks = parseSpecs(rest)
		case "append", "replace":
			c.Request = &Request{Tasks: parseSpecs(rest), ReplaceRemaining: verb == "replace"}
		case "refine":
			id, specs, _ := strings.Cut(rest, " into ")
			c.Request = &Request{Tasks: parseSpecs(specs), Refine: id}
		case "report":
			for result := range strings.SplitSeq(rest, "; ") {
				c.Results = append(c.Results, parseResult(strings.Fields(result)))
			}
		case "as":
			c.Executor = parseTicket(rest)
		case "rev":
			c.Revision = new(number(rest))
		case "release":
			c.Release = []Ticket{parseTicket(rest)}
		case "next":
			c.Begin = true
		case "delegate":
			c.Delegate = true
		case "abort":
			c.Abort = "asked"
		case "finish":
			c.Close = true
		}
	}
	return c
}

func parseTicket(s string) Ticket {
	id, attempt, _ := strings.Cut(s, "#")
	return Ticket{strings.Trim(id, "_"), number(attempt)}
}

func parseResult(words []string) Result {
	ticket := parseTicket(words[0])
	r := Result{TaskID: ticket.Task, Attempt: ticket.Attempt, Report: Report{
		Status: Status(words[1]), Text: Hash(strings.Join(words[2:], " ")),
		HasReason: slices.Contains(words, "reason"), HasEvidence: slices.Contains(words, "evidence"),
	}}
	if cost, ok := strings.CutPrefix(words[len(words)-1], "$"); ok {
		r.Cost = pricing.Micros(number(cost))
	}
	return r
}

func parseSpecs(s string) []Spec {
	var specs []Spec
	for text := range strings.SplitSeq(s, ";") {
		words := strings.Fields(text)
		if len(words) == 0 {
			continue
		}
		spec := Spec{ID: strings.Trim(words[0], "_"), Work: Work{Text: Hash(words[0]), Label: "Title-" + words[0], Large: slices.Contains(words, "large")}}
		spec.Route.Ladder = []tier.Tier{tier.Nano, tier.Small, tier.Frontier}
		if slices.Contains(words, "frontier") {
			spec.Route.Ladder = []tier.Tier{tier.Frontier}
		}
		if i := slices.Index(words, "after"); i > 0 {
			spec.DependsOn = strings.Split(words[i+1], ",")
		}
		if i := slices.Index(words, "edits"); i > 0 {
			spec.Files = []uint32{crc32.ChecksumIEEE([]byte(words[i+1]))}
		}
		specs = append(specs, spec)
	}
	return specs
}

func describeReply(before *Plan, r Reply) string {
	var parts []string
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	if r.Refusal != nil {
		add(r.Refusal.Code == InvalidGraph, r.Refusal.Message)
		add(r.Refusal.Code != InvalidGraph, "refused "+string(r.Refusal.Code))
	}
	add(r.Transition != "", string(r.Transition))
	add(r.Revision > max(before.Revision, 1), fmt.Sprint("rev ", r.Revision))
	add(len(r.Duplicates) > 0, "duplicate "+strings.Join(r.Duplicates, " "))
	add(r.Repeated, "repeated")
	add(r.AlreadyClaimed, "already claimed")
	for _, rejected := range r.Rejected {
		add(true, fmt.Sprintf("%s rejected %s", rejected.TaskID, rejected.Error))
	}
	ready := "ready"
	for _, task := range r.Ready {
		ready += " " + describeReady(r, task)
	}
	add(len(r.Ready) > 0, ready)
	add(len(r.Blocked) > 0, "blocked "+strings.Join(r.Blocked, " "))
	add(r.Done, "done")
	return strings.Join(parts, ", ")
}

func describeReady(r Reply, task Ready) string {
	text := strings.TrimSuffix(fmt.Sprintf("%s#%d", task.Ticket.Task, task.Ticket.Attempt), "#1")
	var notes []string
	if task.Tier != tier.Nano {
		notes = append(notes, string(task.Tier))
	}
	for _, e := range task.Errors {
		notes = append(notes, "!"+string(e))
	}
	for _, i := range task.Inputs {
		notes = append(notes, "<"+r.Inputs[i].TaskID)
	}
	for _, i := range task.Conflicts {
		notes = append(notes, "x"+r.Ready[i].Ticket.Task)
	}
	if task.Refinable {
		notes = append(notes, "offer")
	}
	if task.ClaimedBy != (Ticket{}) {
		notes = append(notes, fmt.Sprintf("by %s#%d %ds", task.ClaimedBy.Task, task.ClaimedBy.Attempt, task.ClaimedForS))
	}
	if len(notes) > 0 {
		text += "(" + strings.Join(notes, " ") + ")"
	}
	return text
}
