package localstack

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// clusterParentMode shuts out even the account that Postgres runs as, which
// other services may share. Postgres itself enters by descriptor.
const clusterParentMode fs.FileMode = 0o700

// inheritedPath names a directory for a child that has it open as fd. This
// path skips the directory's parents, which the child may be unable to search.
func inheritedPath(_ string, fd int) string {
	return "/proc/self/fd/" + strconv.Itoa(fd)
}

// signalOnParentDeath relies on os/exec asking for the signal after it changes
// user, since a change of user clears the request.
func signalOnParentDeath(attr *syscall.SysProcAttr, sig syscall.Signal) {
	attr.Pdeathsig = sig
}

// holders lists the live processes that inherited the lease.
func (l lease) holders(context.Context) []int {
	want, err := os.Stat(string(l))
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir("/proc") // without it nobody is found, so nobody is killed
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		held, err := holds(pid, want)
		if os.IsPermission(err) && os.Geteuid() == 0 {
			held = holdsAsPostgres(pid, want)
		}
		if held {
			pids = append(pids, pid)
		}
	}
	return pids
}

func holds(pid int, want fs.FileInfo) (bool, error) {
	path := fmt.Sprintf("/proc/%d/fd/%d", pid, leaseFD)
	// The link's mode is how the file was opened. Checking it spares a backup
	// program that happens to be reading the lease.
	link, err := os.Lstat(path)
	if err != nil || link.Mode().Perm()&0o200 == 0 {
		return false, err
	}
	got, err := os.Stat(path)
	return err == nil && os.SameFile(got, want), err
}

// holdsAsPostgres serves root in a container, which lacks CAP_SYS_PTRACE and
// sees the descriptors of its own Postgres only under that account's file ids.
func holdsAsPostgres(pid int, want fs.FileInfo) bool {
	account, err := postgresAccount()
	if err != nil {
		return false
	}
	result := make(chan bool)
	go func() {
		// Never unlocked, so the thread and its ids end with the goroutine.
		runtime.LockOSThread()
		_ = unix.Setfsgid(int(account.Gid)) // a failure shows as a refusal below
		_ = unix.Setfsuid(int(account.Uid))
		held, _ := holds(pid, want)
		result <- held
	}()
	return <-result
}
