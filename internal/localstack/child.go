package localstack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

const (
	minBackoff = 50 * time.Millisecond
	maxBackoff = 5 * time.Second
	// steadyAfter is how long a child must run for its next death to count as
	// a new event rather than as part of a crash loop.
	steadyAfter = 2 * time.Second
)

var errExited = errors.New("exited before it was ready")

// A service is a server that a [child] keeps running.
type service interface {
	// launch starts the server with the lease as its first extra file. No
	// process of an earlier run is alive when it is called.
	launch(ctx context.Context, lease *os.File, out *logFile) (*process, error)
	// await returns when the server with this pid answers.
	await(ctx context.Context, pid int) error
	// shutdown says how to ask the server to stop, and how long it may take.
	shutdown() (syscall.Signal, time.Duration)
}

// child supervises one service.
type child struct {
	name    string
	service service
	dir     dataDir
	log     *slog.Logger
	out     *logFile

	cancel  context.CancelFunc
	stopped chan struct{}
}

// startChild returns when the service answers, and keeps it running until close.
func startChild(ctx context.Context, name string, svc service, dir dataDir, log *slog.Logger) (*child, error) {
	out, err := openLogFile(dir.logFile(name), logLimit)
	if err != nil {
		return nil, err
	}
	c := &child{name: name, service: svc, dir: dir, log: log.With("child", name), out: out, stopped: make(chan struct{})}
	p, err := c.start(ctx)
	if err != nil {
		return nil, errors.Join(err, c.cleanUp())
	}
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go c.supervise(ctx, p)
	return c, nil
}

func (c *child) start(ctx context.Context) (*process, error) {
	c.out.forgetTail()
	p, err := c.launch(ctx)
	if err == nil {
		if err = c.await(ctx, p); err == nil {
			return p, nil
		}
		p.stop(c.service.shutdown())
	}
	return nil, fmt.Errorf("start %s: %w%s", c.name, err, c.out.tail())
}

func (c *child) launch(ctx context.Context) (*process, error) {
	lease, err := c.dir.lease(c.name).acquire(ctx, c.log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lease.Close() }() // from here the child alone holds it
	return c.service.launch(ctx, lease, c.out)
}

func (c *child) await(ctx context.Context, p *process) error {
	if err := renameio.WriteFile(c.dir.pidFile(c.name), []byte(strconv.Itoa(p.cmd.Process.Pid)), 0o600); err != nil {
		return err
	}
	alive, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.done:
			cancel()
		case <-alive.Done():
		}
	}()
	err := c.service.await(alive, p.cmd.Process.Pid)
	select {
	case <-p.done:
		return fmt.Errorf("%w (%s)", errExited, p.cmd.ProcessState)
	default:
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}

func (c *child) supervise(ctx context.Context, p *process) {
	defer close(c.stopped)
	backoff := minBackoff
	for {
		since := time.Now()
		select {
		case <-ctx.Done():
			p.stop(c.service.shutdown())
			return
		case <-p.done:
		}
		if time.Since(since) >= steadyAfter {
			backoff = minBackoff
		}
		c.log.Warn("child died; restarting it", "status", p.cmd.ProcessState.String(), "log", c.out.path)

		for p = nil; p == nil; backoff = min(2*backoff, maxBackoff) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(backoff):
			}
			var err error
			if p, err = c.start(ctx); err != nil && ctx.Err() == nil {
				c.log.Error("child did not restart; trying again", "error", err)
			}
		}
		c.log.Info("child restarted", "pid", p.cmd.Process.Pid)
	}
}

func (c *child) close() error {
	c.cancel()
	<-c.stopped
	return c.cleanUp()
}

// cleanUp ends any descendant that outlived the child.
func (c *child) cleanUp() error {
	return errors.Join(
		c.dir.lease(c.name).reap(context.Background(), c.log),
		removeIfPresent(c.dir.pidFile(c.name)),
		c.out.Close(),
	)
}
