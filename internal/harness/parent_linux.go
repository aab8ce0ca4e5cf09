package harness

import (
	"os/exec"
	"syscall"
)

// dieWithParent stops the server when a test binary panics or times out.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
