package localstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// ErrNotRunning means that a child is stopped, or is between two runs.
var ErrNotRunning = errors.New("not running")

const (
	// leaseFD is the lease's descriptor in a child: the first of ExtraFiles.
	leaseFD = 3
	// reapGrace lets a Postgres that saw its parent die finish its checkpoint,
	// which is quicker than crash recovery.
	reapGrace = 150 * time.Millisecond
	// reapTimeout allows for a killed process that is stuck in a disk write.
	reapTimeout = 10 * time.Second
)

// A lease is the path of a locked file that a child and all its descendants
// inherit. The kernel frees the lock when the last of them dies, so a lease
// tells what a pid file cannot: zombies, reused pids and the servers of a
// directory that this one was copied from do not hold it, and a backend that
// outlived its postmaster does.
type lease string

// acquire kills whatever still holds the lease, and returns it locked.
func (l lease) acquire(ctx context.Context, log *slog.Logger) (*os.File, error) {
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, reapTimeout)
	defer cancel()

	began := time.Now()
	killed := map[int]bool{}
	err = poll(ctx, func() error {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) || time.Since(began) < reapGrace {
			return err
		}
		for _, pid := range l.holders(ctx) {
			if pid != os.Getpid() && syscall.Kill(pid, syscall.SIGKILL) == nil && !killed[pid] {
				killed[pid] = true
				log.Warn("killed a leftover process", "pid", pid, "lease", string(l))
			}
		}
		return errors.New("a leftover process holds it; stop that process and start again")
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", l, err), file.Close())
	}
	return file, nil
}

// reap returns once no process holds the lease.
func (l lease) reap(ctx context.Context, log *slog.Logger) error {
	file, err := l.acquire(ctx, log)
	if err != nil {
		return err
	}
	return file.Close()
}

// ChildPID returns the process id of the child "postgres" or "temporal" of the
// stack in the directory, or [ErrNotRunning]. It works from any process.
func ChildPID(dir, name string) (int, error) {
	if name != postgresName && name != temporalName {
		return 0, fmt.Errorf("unknown child %q; use %q or %q", name, postgresName, temporalName)
	}
	text, err := os.ReadFile(dataDir(dir).pidFile(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil || !slices.Contains(dataDir(dir).lease(name).holders(context.Background()), pid) {
		return 0, fmt.Errorf("%s in %s: %w", name, dir, ErrNotRunning)
	}
	return pid, nil
}
