package localstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrInUse means that another [Stack] holds the data directory.
var ErrInUse = errors.New("the data directory is in use by another elis server")

// lockPatience covers a server that was just killed and whose files the kernel
// has yet to close.
const lockPatience = 500 * time.Millisecond

// dataDir is the path of a data directory.
type dataDir string

func (d dataDir) path(elem ...string) string {
	return filepath.Join(string(d), filepath.Join(elem...))
}

func (d dataDir) lease(name string) lease    { return lease(d.path("run", name+".lease")) }
func (d dataDir) pidFile(name string) string { return d.path("run", name+".pid") }
func (d dataDir) logFile(name string) string { return d.path("logs", name+".log") }

// lockDataDir creates the directory if needed and holds it until unlock.
func lockDataDir(ctx context.Context, path string) (dir dataDir, unlock func() error, err error) {
	if path == "" {
		return "", nil, errors.New("the data directory is not set")
	}
	if dir, err = makeDataDir(path); err != nil {
		return "", nil, fmt.Errorf("create the data directory: %w", err)
	}

	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(dir.path("run", "stack.lock"))
	_, err = lock.TryLockContext(patience, pollInterval)
	switch {
	case err == nil:
		return dir, lock.Unlock, nil
	case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		return "", nil, fmt.Errorf("%s: %w; stop that server or choose another directory", dir, ErrInUse)
	default:
		return "", nil, fmt.Errorf("lock %s: %w", dir, err)
	}
}

// makeDataDir returns the canonical path, so that every spelling of one
// directory gives the same database URL.
func makeDataDir(path string) (dataDir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for _, sub := range []string{"run", "logs"} {
		if err := os.MkdirAll(filepath.Join(path, sub), 0o700); err != nil {
			return "", err
		}
	}
	path, err = filepath.EvalSymlinks(path)
	return dataDir(path), err
}
