package plan

import "slices"

// disclose opens an attempt for each task that can now run, and returns those tasks.
// It comes after all of a call's results, so none of them can land on an attempt
// that its sender has not seen.
func (s *step) disclose() []int {
	if s.Stage != Running || s.Aborted != "" {
		return nil
	}
	var due []int
	underWay := 0
	for i := range s.Tasks {
		t := &s.Tasks[i]
		switch {
		case t.ready():
			underWay++
		case t.State == Pending && t.Open() == nil && !slices.ContainsFunc(t.Deps, s.unfinished):
			due = append(due, i)
		}
	}
	for _, i := range due {
		t := &s.Tasks[i]
		t.Attempts = append(t.Attempts, Attempt{Number: s.attemptsEver(t.ID) + 1, Tier: s.nextTier(t, underWay+len(due) == 1), Opened: s.now})
		s.changed = true
	}
	return due
}

func (s *step) unfinished(i int) bool { return !s.Tasks[i].Finished() }

// attemptsEver counts over every task that had this id, so that an old ticket never names a new task.
func (s *step) attemptsEver(id string) int {
	n := 0
	for _, i := range s.byID[id] {
		n += len(s.Tasks[i].Attempts)
	}
	return n
}
