//go:build !linux

package harness

import "os/exec"

// dieWithParent needs Linux. Elsewhere a server outlives a test binary that panics.
func dieWithParent(*exec.Cmd) {}
