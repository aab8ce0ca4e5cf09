package usage

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/hosts/client"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line is parsed later, and overrides this.
	os.Exit(m.Run())
}

func ticketFor(task string) string { return "elis:" + testPlan + ":" + task + ":1" }

func TestAPromptAssignsOnlyATicketThatLeadsALine(t *testing.T) {
	a, b := ticketFor("a"), ticketFor("b")
	for prompt, want := range map[string]string{
		a:                                     a,
		"Ticket: `" + a + "`.\r\nDo it.":      a,
		"Your ticket is " + a + ". Then stop": a,
		a + " comes after " + b:               a,
		"It follows " + b + ".\n- " + a:       a,
		"Review the work of " + a:             "",
		"Review ticket " + a:                  "",
		"elis:p123:a:1":                       "",
		"elis:<plan_id>:<task_id>:<attempt>":  "",
	} {
		assert.Equal(t, want, assignedIn(prompt), prompt)
	}
}

func TestAnyTaskIDSurvivesAPrompt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`[a-c0-9:. é-]{1,60}`).Draw(t, "id")
		ticket := fmt.Sprintf("elis:%s:%s:%d", testPlan, id, rapid.IntRange(1, 99).Draw(t, "attempt"))
		form := rapid.SampledFrom([]string{"%s", "%s\nThe brief.", "Context.\r\nticket: %s\r\n", "`%s`"}).Draw(t, "form")
		assert.Equal(t, ticket, assignedIn(fmt.Sprintf(form, ticket)))
		assert.Equal(t, testPlan, planOf(ticket))
	})
}

func TestOnlyAnExecutorsOwnAcceptedCallMovesItsTicket(t *testing.T) {
	handing := func(task string) string {
		return fmt.Sprintf(`{"next_task":{"execution_handoff":{"ticket":%q}}}`, ticketFor(task))
	}
	holding := func(task string) json.RawMessage { return fmt.Appendf(nil, `{"ticket":%q}`, ticketFor(task)) }

	var r record
	r.prompt(ticketFor("a"))
	for _, c := range []call{
		{holding("typo"), `{"error":"not_found","message":"no such task"}`},
		{json.RawMessage(`{"plan_id":"` + testPlan + `"}`), handing("peeked")},
		{holding("a"), handing("b")},
		{holding("b"), `{"done":false}`},
		{},
	} {
		r.request("", client.Usage{InputTokens: 1})
		r.answered(c)
	}
	r.request("synthetic", client.Usage{})

	var got []string
	for _, u := range r.usage() {
		got = append(got, u.Ticket)
	}
	assert.Equal(t, []string{ticketFor("a"), ticketFor("a"), ticketFor("a"), ticketFor("b"), ticketFor("b")}, got)
}
