package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elis-mcp/elis/internal/fault"
)

// maxFaultsNamed keeps the refusal of a thoroughly broken graph readable.
const maxFaultsNamed = 100

// extension says how new tasks join the graph.
type extension struct {
	// verb is what the sender does again after a refusal.
	verb string
	// rename gives every task a fresh id with this prefix; the sender's ids then only link them to each other.
	rename string
	// inherit is added to each task's dependencies.
	inherit []int
	// link rewires the graph around the new tasks, before it is checked for cycles.
	link func(added []int)
}

// extend adds tasks to the graph, or names every fault in them.
func (s *step) extend(specs []Spec, ext extension) *fault.Error {
	if err := s.checkSize(specs); err != nil {
		return err
	}
	local, faults := s.name(specs, ext)
	added := make([]int, len(specs))
	tasks := make([]Task, len(specs))
	for n, spec := range specs {
		deps, unknown := s.resolve(spec, local)
		for _, dep := range unknown {
			if len(faults) < maxFaultsNamed {
				faults = append(faults, fmt.Sprintf("task %s depends on unknown task %q%s", spec.ID, dep, s.suggest(dep, spec.ID, specs)))
			} else {
				faults = append(faults, "")
			}
		}
		tasks[n] = Task{ID: spec.ID, Work: spec.Work, Deps: union(deps, ext.inherit)}
	}
	for n, t := range tasks {
		switch {
		case ext.rename != "":
			t.ID = s.freshID(ext.rename, nil)
		case t.ID == "":
			t.ID = s.freshID("new-", local)
		}
		added[n] = s.add(t)
	}
	if ext.link != nil {
		ext.link(added)
	}
	faults = append(s.cycles(), faults...)
	if len(faults) == 0 {
		return nil
	}
	if extra := len(faults) - maxFaultsNamed; extra > 0 {
		faults = append(faults[:maxFaultsNamed], fmt.Sprintf("and %d more faults", extra))
	}
	return fault.New(InvalidGraph, "%s; fix this and %s again", strings.Join(faults, "; "), ext.verb)
}

func (s *step) checkSize(specs []Spec) *fault.Error {
	_, live := s.Progress()
	files := 0
	for i := range s.Tasks {
		files += len(s.Tasks[i].Files)
	}
	for i := range specs {
		files += len(specs[i].Files)
	}
	switch {
	case live+len(specs) > MaxTasks:
		return fault.New(fault.LimitExceeded, "tasks: the plan would have %d; the limit is %d", live+len(specs), MaxTasks)
	case len(s.Tasks)+len(specs) > maxTasksEver:
		return fault.New(fault.LimitExceeded, "tasks: a plan takes at most %d, counting replaced ones; finish it and start another", maxTasksEver)
	case files > maxFiles:
		return fault.New(fault.LimitExceeded, "files: the plan's tasks would name %d; the limit is %d", files, maxFiles)
	}
	return nil
}

// name maps each new id to the position that its task will take.
func (s *step) name(specs []Spec, ext extension) (local map[string]int, faults []string) {
	local = make(map[string]int, len(specs))
	for n, spec := range specs {
		_, twice := local[spec.ID]
		i, known := s.latest(spec.ID)
		switch {
		case spec.ID == "" && s.Stage == Quoted:
			faults = append(faults, fmt.Sprintf("tasks[%d] has no id (give each task its own)", n))
		case spec.ID == "":
		case twice:
			faults = append(faults, fmt.Sprintf("duplicate id %q (give each task its own)", spec.ID))
		case known && s.Tasks[i].Live() && ext.rename == "":
			faults = append(faults, fmt.Sprintf("duplicate id %q, which the plan already has (choose a new one)", spec.ID))
		default:
			local[spec.ID] = len(s.Tasks) + n
		}
	}
	return local, faults
}

// resolve turns dependencies into positions. One on a replaced task means its successors.
func (s *step) resolve(spec Spec, local map[string]int) (deps []int, unknown []string) {
	for _, id := range spec.DependsOn {
		if i, ok := local[id]; ok {
			deps = append(deps, i)
		} else if i, ok := s.latest(id); ok && s.Tasks[i].State != Dropped {
			deps = append(deps, s.heirs(i)...)
		} else {
			unknown = append(unknown, id)
		}
	}
	return deps, unknown
}

func (s *step) add(t Task) int {
	i := len(s.Tasks)
	t.State, t.Origin = Pending, i
	s.Tasks = append(s.Tasks, t)
	s.byID[t.ID] = append(s.byID[t.ID], i)
	s.changed = true
	return i
}

// freshID returns the prefix with the first number that makes an unused id.
func (s *step) freshID(prefix string, reserved map[string]int) string {
	for n := 1; ; n++ {
		id := prefix + strconv.Itoa(n)
		if _, taken := reserved[id]; !taken && len(s.byID[id]) == 0 {
			return id
		}
	}
}

// cycles describes each circle of dependencies that a depth-first walk closes.
func (s *step) cycles() []string {
	var found []string
	var path []int
	onPath, seen := make([]bool, len(s.Tasks)), make([]bool, len(s.Tasks))
	var walk func(i int)
	walk = func(i int) {
		if onPath[i] && len(found) < maxFaultsNamed {
			found = append(found, s.describeCycle(path[slices.Index(path, i):]))
		}
		if seen[i] || !s.Tasks[i].Live() {
			return
		}
		seen[i], onPath[i], path = true, true, append(path, i)
		for _, dep := range s.Tasks[i].Deps {
			walk(dep)
		}
		onPath[i], path = false, path[:len(path)-1]
	}
	for i := range s.Tasks {
		walk(i)
	}
	return found
}

func (s *step) describeCycle(cycle []int) string {
	first := s.Tasks[cycle[0]].ID
	if len(cycle) == 1 {
		return fmt.Sprintf("task %s depends on itself, a cycle (remove that dependency)", first)
	}
	var ids []string
	for n, i := range cycle {
		if n < 8 || n == len(cycle)-1 {
			ids = append(ids, s.Tasks[i].ID)
		} else if n == 8 {
			ids = append(ids, "…")
		}
	}
	return fmt.Sprintf("tasks %s -> %s depend on each other in a cycle (remove one of these dependencies)", strings.Join(ids, " -> "), first)
}
