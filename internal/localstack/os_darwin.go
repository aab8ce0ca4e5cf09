package localstack

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// clusterParentMode lets the account that Postgres runs as through to the
// cluster, which is itself private.
const clusterParentMode fs.FileMode = 0o711

// inheritedPath is the plain path, because macOS cannot look up names below a
// descriptor. Under root, Postgres's account must be able to search its parents.
func inheritedPath(path string, _ int) string { return path }

// signalOnParentDeath has no equivalent on macOS: the next start reaps orphans.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}

// holders lists the live processes that inherited the lease.
func (l lease) holders(ctx context.Context) []int {
	fields, _ := lsof(ctx, "-Fpa", "-d", strconv.Itoa(leaseFD), "--", string(l)) // on failure nobody is killed
	var pids []int
	var pid int
	for _, field := range fields {
		if number, ok := strings.CutPrefix(field, "p"); ok {
			pid, _ = strconv.Atoi(number)
		} else if field == "aw" && pid > 0 { // open for writing, unlike a backup program
			pids = append(pids, pid)
		}
	}
	return pids
}

// lsof returns the fields of the open files that match every selector.
func lsof(ctx context.Context, args ...string) ([]string, error) {
	out, err := exec.CommandContext(ctx, "/usr/sbin/lsof", append([]string{"-w", "-n", "-P", "-a"}, args...)...).Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		err = nil // it exits with 1 when nothing matches
	}
	return strings.Fields(string(out)), err
}
