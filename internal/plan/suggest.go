package plan

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// likenesses are the ways in which an unknown dependency may resemble a task, strongest first.
var likenesses = []func(dep, id, label string) bool{
	func(dep, id, _ string) bool { return strings.EqualFold(dep, id) },
	func(dep, id, _ string) bool { return endsWithPart(dep, id) || endsWithPart(id, dep) },
	func(dep, _, label string) bool { return strings.EqualFold(dep, label) },
	func(dep, id, _ string) bool { return len(dep) > 3 && levenshtein.ComputeDistance(dep, id) <= 2 },
}

// endsWithPart reports whether whole is part behind a parent's id or a word, as "28.1" and "task-1" are for "1".
func endsWithPart(whole, part string) bool {
	head, ok := strings.CutSuffix(whole, part)
	return ok && head != "" && strings.ContainsRune(".-_:/# ", rune(head[len(head)-1]))
}

// suggest names the likely fix for an unknown dependency of task of.
func (s *step) suggest(dep, of string, specs []Spec) string {
	labels := map[string]string{}
	for i := range specs {
		labels[specs[i].ID] = specs[i].Label
	}
	for i := range s.Tasks {
		if s.Tasks[i].Live() && !s.call.byExecutor() {
			labels[s.Tasks[i].ID] = s.Tasks[i].Label
		}
	}
	for _, alike := range likenesses {
		var matches []string
		for id, label := range labels { //workflowcheck:ignore only a lone match is used, so order does not matter
			if id != of && id != "" && alike(dep, id, label) {
				matches = append(matches, id)
			}
		}
		if len(matches) == 1 {
			return fmt.Sprintf(" (it probably means %q)", matches[0])
		}
	}
	return " (remove it, or add that task)"
}
