package scripted

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Task is a task as the main session submits it.
type Task struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	DependsOn   []string `json:"depends_on,omitempty"`
	Kind        string   `json:"kind,omitempty"`
	Complexity  string   `json:"complexity,omitempty"`
	Risk        string   `json:"risk,omitempty"`
	Verify      string   `json:"verify,omitempty"`
}

// ReadyTask is a task as Elis discloses it.
type ReadyTask struct {
	ID      string `json:"task_id"`
	Title   string `json:"title"`
	Tier    string `json:"tier"`
	Model   string `json:"suggested_host_model"`
	Handoff struct {
		Ticket string `json:"ticket"`
	} `json:"execution_handoff"`
}

type arguments struct {
	Goal         string   `json:"goal,omitempty"`
	Context      string   `json:"context,omitempty"`
	SetupVersion string   `json:"setup_version,omitempty"`
	PlanID       string   `json:"plan_id,omitempty"`
	Tasks        []Task   `json:"tasks,omitempty"`
	Begin        bool     `json:"begin,omitempty"`
	Delegate     bool     `json:"delegate,omitempty"`
	Ticket       string   `json:"ticket,omitempty"`
	Results      []result `json:"results,omitempty"`
	FinalAnswer  string   `json:"final_answer,omitempty"`
}

type result struct {
	Ticket   string   `json:"ticket,omitempty"`
	Status   string   `json:"status"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
}

func passed(ticket string) result {
	return result{ticket, "ok", "Done.", []string{"the check passed"}}
}

// elisReply has the fields of any Elis reply that the script reads.
type elisReply struct {
	raw        json.RawMessage
	Error      string      `json:"error"`
	PlanID     string      `json:"plan_id"`
	ReadyTasks []ReadyTask `json:"ready_tasks"`
	NextTask   *ReadyTask  `json:"next_task"`
	Done       bool        `json:"done"`
	ReportCard struct {
		Lines []string `json:"lines"`
	} `json:"report_card"`
}

// parseReply finds Elis's JSON in whatever the host wrapped around it.
func parseReply(text string) (r elisReply, ok bool) {
	i := strings.Index(text, "{")
	if i < 0 || json.NewDecoder(strings.NewReader(text[i:])).Decode(&r.raw) != nil {
		return r, false
	}
	return r, json.Unmarshal(r.raw, &r) == nil && r.Error == ""
}

var (
	setupVersion = regexp.MustCompile(`setup_version: "(\d+)"`)
	ticketLine   = regexp.MustCompile(`(?m)elis:p\d{15}:.+:\d+`)
)

// lead plays the main session.
func (m *Model) lead(c conversation) reply {
	last := c.last()
	if last.action == "" && c.deferredTools {
		return calling(loadTools, arguments{})
	}
	if last.action == "" || last.action == loadTools || last.action == loadSkill {
		return m.begin(c)
	}

	quote, _ := parseReply(c.results(start)[0])
	plan := arguments{PlanID: quote.PlanID}
	if last.action == spawn || last.action == wait {
		return m.collect(c, plan)
	}
	if m.fetching {
		return m.relayBriefs(c)
	}
	r, ok := parseReply(last.result)
	switch {
	case !ok:
		return m.fault("%s answered %s", elisTools[last.action], last.result)
	case last.action == start:
		if m.BeforeSubmit != nil {
			m.BeforeSubmit()
		}
		plan.Tasks, plan.Begin, plan.Delegate = m.Tasks, true, true
		return calling(submit, plan)
	case last.action == finish:
		m.note(func(l *Log) { l.Finish = r.raw })
		return reply{text: quote.PlanID + "\n" + strings.Join(r.ReportCard.Lines, "\n")}
	case r.Done:
		plan.FinalAnswer = "All tasks are done."
		return calling(finish, plan)
	case len(r.ReadyTasks) == 0 || len(m.Log().Spawned) > 2*len(m.Tasks):
		return m.fault("the plan is stuck at %s", r.raw)
	}

	m.wave = r.ReadyTasks
	var wave reply
	for _, t := range r.ReadyTasks {
		wave.calls = append(wave.calls, call{action: spawn, task: t, prompt: t.Handoff.Ticket})
	}
	m.note(func(l *Log) { l.Spawned = append(l.Spawned, r.ReadyTasks...) })
	return wave
}

// begin starts the plan only if the host really loaded the rule and the command.
func (m *Model) begin(c conversation) reply {
	if !strings.Contains(c.text, "Elis runs multi-step work") {
		return m.fault("the host did not load the rule")
	}
	version := setupVersion.FindStringSubmatch(c.text + c.last().result)
	switch {
	case version != nil:
		return calling(start, arguments{Goal: m.Goal, Context: m.Context, SetupVersion: version[1]})
	case c.last().action == "":
		return calling(loadSkill, arguments{})
	}
	return m.fault("the host did not load the command")
}

// collect waits for the wave's executors and then asks for the next wave.
func (m *Model) collect(c conversation, plan arguments) reply {
	if c.asyncSpawning && len(c.answers) < len(c.results(spawn)) {
		if len(c.results(wait)) > 4*len(m.Tasks) {
			return m.fault("executors never ended; the spawns answered %q", c.results(spawn))
		}
		return calling(wait, arguments{})
	}
	if m.Relay {
		return m.relay(c, plan)
	}
	return calling(next, plan)
}

// execute plays an executor, and says which ticket this request works on.
func (m *Model) execute(c conversation) (ticket string, _ reply) {
	ticket = ticketLine.FindString(c.text)
	if len(c.steps) == 0 {
		m.meet()
		if m.Relay {
			return ticket, executeRelayed(c)
		}
		if c.deferredTools {
			return ticket, calling(loadTools, arguments{})
		}
	}
	replies := c.results(next)
	if len(replies) == 0 {
		return ticket, calling(next, arguments{Ticket: ticket})
	}

	var r elisReply
	for _, text := range replies {
		var ok bool
		if r, ok = parseReply(text); !ok {
			return ticket, m.fault("the executor of %s was told %s", ticket, text)
		}
		if r.NextTask != nil {
			ticket = r.NextTask.Handoff.Ticket
		}
	}
	if r.NextTask == nil {
		return ticket, reply{text: "ok: done"}
	}
	return ticket, calling(next, arguments{Ticket: ticket, Results: []result{passed("")}})
}
