//go:build hosts && linux

package hosts

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// scratchVariable carries the scratch directory to the copy of the tests that runs offline.
const scratchVariable = "ELIS_TEST_HOSTS_SCRATCH"

var (
	installDir = os.Getenv("ELIS_TEST_HOSTS_DIR")
	scratch    = os.Getenv(scratchVariable)
	elis       *server
)

func TestMain(m *testing.M) {
	var err error
	if scratch == "" {
		err = prepare()
	} else {
		err = runOffline(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func program() string { return filepath.Join(scratch, "elis") }

// prepare does all that needs a network, then runs the tests again without one.
func prepare() (err error) {
	if installDir == "" {
		return errors.New("run these tests with `make test-hosts`, which installs the hosts")
	}
	// Codex will not install its own programs under /tmp.
	if scratch, err = os.MkdirTemp("/var/tmp", "elis-hosts-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	// Under root, Postgres runs as another user, who must reach the data directory.
	if err := os.Chmod(scratch, 0o711); err != nil {
		return err
	}
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", program(), "../../cmd/elis").CombinedOutput(); err != nil {
		return fmt.Errorf("build elis: %w\n%s", err, out)
	}
	// The first start installs Postgres and Temporal.
	warm, err := startServer()
	if err != nil {
		return err
	}
	warm.stop()

	tests := exec.CommandContext(context.Background(), os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), scratchVariable+"="+scratch)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		tests.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return tests.Run()
}

func runOffline(m *testing.M) (err error) {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("set up the network namespace: %w", err)
	}
	if elis, err = startServer(); err != nil {
		return err
	}
	defer elis.stop()
	if m.Run() != 0 {
		return fmt.Errorf("the server's log:\n%s", elis.log())
	}
	return nil
}

// raiseLoopback also refuses to go on anywhere but in a fresh namespace, where nothing is up.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is already up", i.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
