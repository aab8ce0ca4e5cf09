package localstack

import (
	"context"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// outputDelay bounds the wait for a dead process's output, whose pipe stays
// open as long as any of its descendants lives.
const outputDelay = 200 * time.Millisecond

// process is one run of a program.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error // set before done closes
}

// command prepares a program whose life [process] manages, not a context. Its
// own process group keeps Ctrl-C from reaching it before Elis has drained.
func command(path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), path, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = outputDelay
	return cmd
}

// spawn starts a [command], which gets the signal if this process dies.
func spawn(cmd *exec.Cmd, orphaned syscall.Signal) (*process, error) {
	signalOnParentDeath(cmd.SysProcAttr, orphaned)
	p := &process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends that signal when the thread that forked ends, so the
		// thread is kept from goroutines that might end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		if err := cmd.Wait(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
			p.err = err
		}
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// stop asks the process to end, kills it after the grace period, and waits.
func (p *process) stop(sig syscall.Signal, grace time.Duration) {
	_ = p.cmd.Process.Signal(sig) // fails only if it has ended
	select {
	case <-p.done:
	case <-time.After(grace):
		_ = p.cmd.Process.Kill()
		<-p.done
	}
}

// run runs a [command] to its end, or kills its group when the context ends.
func run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := spawn(cmd, syscall.SIGKILL)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if it has ended
		<-p.done
		return context.Cause(ctx)
	}
}
