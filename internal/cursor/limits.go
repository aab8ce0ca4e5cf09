package cursor

import "github.com/elis-mcp/elis/internal/fault"

// Bounds on one call's arguments. Package plan bounds the graph, and the transport the whole request.
const (
	maxGoalBytes   = 32 << 10
	maxTaskBytes   = 16 << 10
	maxReportBytes = 16 << 10
	maxLabelBytes  = 1 << 10
	maxIDBytes     = 128
	maxModelBytes  = 200
	maxListItems   = 1000
	maxUSD         = 1_000_000
	// One attempt that is said to pass these did not happen.
	maxAttemptUSD = 10_000
	maxTokens     = 1e9
	maxDurationMS = 30 * 24 * 3600 * 1000
	// largeTaskBytes is the description past which a task is offered for refinement.
	largeTaskBytes = 4 << 10
)

func checkSize(field string, size, limit int) error {
	if size > limit {
		return fault.New(fault.LimitExceeded, "%s is %d bytes; the limit is %d (%d KB)", field, size, limit, limit>>10)
	}
	return nil
}

func checkCount(field string, count, limit int) error {
	if count > limit {
		return fault.New(fault.LimitExceeded, "%s has %d items; the limit is %d", field, count, limit)
	}
	return nil
}

// inlineLimit is how many bytes of a result the family's hosts show their model,
// less a margin. Copilot, which shows least, shares the OpenAI mount with Codex.
func inlineLimit(family string) int {
	switch family {
	case "antigravity":
		return 9_500
	case "gemini":
		return 38_000
	case "claude":
		return 43_000
	}
	return 19_000
}
