package localstack

import (
	"context"
	"fmt"
	"time"
)

// pollInterval is short because every wait here delays the server's start.
const pollInterval = 10 * time.Millisecond

// poll calls try until it succeeds or the context ends.
func poll(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last attempt: %w)", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}
