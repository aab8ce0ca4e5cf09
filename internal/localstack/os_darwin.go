package localstack

import (
	"context"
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
	// lsof exits with 1 when it finds nothing.
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-w", "-Fpa", "-a", "-d", strconv.Itoa(leaseFD), "--", string(l)).Output()
	var pids []int
	var pid int
	for field := range strings.FieldsSeq(string(out)) {
		if number, ok := strings.CutPrefix(field, "p"); ok {
			pid, _ = strconv.Atoi(number)
		} else if field == "aw" && pid > 0 { // open for writing, unlike a backup program
			pids = append(pids, pid)
		}
	}
	return pids
}
