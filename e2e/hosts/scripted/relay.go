package scripted

import "strings"

const (
	noTools    = "NO_ELIS_TOOLS"
	briefLabel = "\nYour brief: "
)

// executeRelayed plays an executor that cannot reach Elis.
func executeRelayed(c conversation) reply {
	if strings.Contains(c.text, briefLabel) {
		return reply{text: encode(passed(""))}
	}
	return reply{text: noTools}
}

// relay follows a wave of such executors: it fetches their briefs, or reports their results.
func (m *Model) relay(c conversation, plan arguments) reply {
	m.fetching = strings.Contains(c.last().result, noTools)
	var fetch reply
	for _, t := range m.wave {
		fetch.calls = append(fetch.calls, call{action: next, args: arguments{Ticket: t.Handoff.Ticket}})
		plan.Results = append(plan.Results, passed(t.Handoff.Ticket))
	}
	if m.fetching {
		return fetch
	}
	return calling(next, plan)
}

// relayBriefs spawns the wave again, each executor with its ticket and then its brief.
func (m *Model) relayBriefs(c conversation) reply {
	m.fetching = false
	var wave reply
	for _, s := range c.steps[len(c.steps)-len(m.wave):] {
		r, ok := parseReply(s.result)
		if !ok || r.NextTask == nil || r.NextTask.Title == "" {
			return m.fault("asking for a brief gave %s", s.result)
		}
		t := *r.NextTask
		wave.calls = append(wave.calls, call{action: spawn, task: t, prompt: t.Handoff.Ticket + briefLabel + t.Title})
	}
	return wave
}
