package workflows

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/elis-mcp/elis/internal/planrun"
)

// Promise 5: plans in flight survive an upgrade. Temporal checks only that the
// code issues the same commands, so this also checks that it gives the same replies.
func TestPromiseRecordedHistoriesReplayToTheSameReplies(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			recorded, err := os.Open(file)
			require.NoError(t, err)
			defer recorded.Close()
			history, err := client.HistoryFromJSON(recorded, client.HistoryJSONOptions{})
			require.NoError(t, err)

			replies := &replyLog{byUpdate: map[string]any{}}
			replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{
				DataConverter: planrun.DataConverter(), Interceptors: []interceptor.WorkerInterceptor{replies},
			})
			require.NoError(t, err)
			Register(replayer)
			require.NoError(t, replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history))

			require.NotEmpty(t, replies.byUpdate)
			for _, event := range history.GetEvents() {
				if done := event.GetWorkflowExecutionUpdateCompletedEventAttributes(); done != nil {
					var want json.RawMessage
					require.NoError(t, planrun.DataConverter().FromPayloads(done.GetOutcome().GetSuccess(), &want))
					got, err := json.Marshal(replies.byUpdate[done.GetMeta().GetUpdateId()])
					require.NoError(t, err)
					require.JSONEq(t, string(want), string(got), "event %d", event.GetEventId())
				}
			}
		})
	}
}

type replyLog struct {
	interceptor.WorkerInterceptorBase
	interceptor.WorkflowInboundInterceptorBase
	byUpdate map[string]any
}

func (l *replyLog) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	l.Next = next
	return l
}

func (l *replyLog) ExecuteUpdate(ctx workflow.Context, in *interceptor.UpdateInput) (any, error) {
	reply, err := l.Next.ExecuteUpdate(ctx, in)
	l.byUpdate[workflow.GetCurrentUpdateInfo(ctx).ID] = reply
	return reply, err
}
