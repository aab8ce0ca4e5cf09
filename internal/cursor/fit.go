package cursor

import (
	"slices"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/clip"
)

const (
	noticeClipped = "Briefs marked clipped were cut to fit; get_next_elis_task with only a task's ticket returns its whole brief."
	// minBriefBytes is enough of a clipped brief to tell which task it is.
	minBriefBytes = 48
	// minRecapBytes is enough of a summary to be worth reading.
	minRecapBytes = 120
)

// fit brings a reply within the host's inline limit, as far as listing every ready
// task allows. Briefs stay whole in order while there is room; the rest share what is left.
func fit(out *Reply, ready []ReadyTask, limit int) {
	if fits(out, limit) {
		return
	}
	fitRecap(out, limit/2)
	if len(ready) == 0 || ready[0].Brief == nil || fits(out, limit) {
		return
	}
	out.Notice = noticeClipped
	whole := make([]*Brief, len(ready))
	for i := range ready {
		whole[i], ready[i].Brief = ready[i].Brief, ready[i].cut(minBriefBytes)
	}
	room := limit - len(args.Encode(out))
	// grow swaps in a longer brief if there is room. The first is also next_task.
	grow := func(i int, b *Brief) bool {
		copies := 1
		if i == 0 && out.Board != nil {
			copies = 2
		}
		if !fits(b, room+args.Size(ready[i].Brief)) {
			return false
		}
		extra := copies * (len(args.Encode(b)) - len(args.Encode(ready[i].Brief)))
		if extra > room {
			return false
		}
		ready[i].Brief, room = b, room-extra
		return true
	}
	next := 0
	for next < len(ready) && grow(next, whole[next]) {
		next++
	}
	for i := next; i < len(ready); i++ {
		// Escapes make text longer on the wire, so a share may have to shrink.
		for share := room / (len(ready) - i); share > minBriefBytes && !grow(i, whole[i].cut(share)); {
			share = share * 3 / 4
		}
	}
}

// fits encodes a value only if its size without escapes leaves the answer open, since it may be megabytes.
func fits(value any, limit int) bool {
	const worstEscape = len(`\u0000`)
	size := args.Size(value)
	return size <= limit/worstEscape || size <= limit && len(args.Encode(value)) <= limit
}

func fitRecap(out *Reply, budget int) {
	sizes := []int{len(out.Goal)}
	for _, s := range out.Recap {
		sizes = append(sizes, len(s.Title), len(s.Summary))
		budget -= args.Size(Summary{TaskID: s.TaskID, Title: " ", Summary: " "})
	}
	share := max(clip.Share(sizes, budget), minRecapBytes)
	out.Goal = clip.Text(out.Goal, share)
	for i := range out.Recap {
		s := &out.Recap[i]
		s.Title, s.Summary = clip.Text(s.Title, share), clip.Text(s.Summary, share)
	}
}

// cut returns the brief with at most budget bytes of text, shared fairly among its fields.
func (b *Brief) cut(budget int) *Brief {
	const inputFrame = len(`{"task_id":"","summary":""},`)
	inputBytes := 0
	for _, in := range b.Inputs {
		inputBytes += inputFrame + len(in.TaskID) + len(in.Summary)
	}
	sizes := []int{len(b.Title), len(b.Description), len(b.Verify), len(b.PreviousError), clip.Size(b.Files...), inputBytes}
	share := clip.Share(sizes, budget)
	if slices.Max(sizes) <= share {
		return b
	}
	c := &Brief{RecommendedModelSize: b.RecommendedModelSize, RefinementOffer: b.RefinementOffer, Clipped: true}
	if budget <= minBriefBytes {
		c.Title = clip.Text(b.Title, budget)
		c.Description = clip.Text(b.Description, budget-len(c.Title))
		return c
	}
	c.Title, c.Description, c.Verify = clip.Text(b.Title, share), clip.Text(b.Description, share), clip.Text(b.Verify, share)
	c.PreviousError, c.Files = clip.Text(b.PreviousError, share), clip.List(b.Files, share)
	var summaries []int
	for _, in := range b.Inputs {
		summaries = append(summaries, len(in.Summary))
		share -= inputFrame + len(in.TaskID)
	}
	if each := clip.Share(summaries, share); share >= 0 {
		for _, in := range b.Inputs {
			c.Inputs = append(c.Inputs, Summary{TaskID: in.TaskID, Summary: clip.Text(in.Summary, each)})
		}
	}
	return c
}
