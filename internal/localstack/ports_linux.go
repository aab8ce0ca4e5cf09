package localstack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// listeningPorts lists the TCP ports on which a process listens over IPv4.
func listeningPorts(_ context.Context, pid int) ([]int, error) {
	dir := fmt.Sprintf("/proc/%d/fd", pid)
	descriptors, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sockets := map[string]bool{} // by inode
	for _, fd := range descriptors {
		target, _ := os.Readlink(filepath.Join(dir, fd.Name())) // it may have been closed since
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			sockets[strings.TrimSuffix(inode, "]")] = true
		}
	}
	if len(sockets) == 0 {
		return nil, nil // the table is slow to read
	}

	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	const localColumn, stateColumn, inodeColumn, listening = 1, 3, 9, "0A"
	var found []int
	for line := range strings.Lines(string(table)) {
		row := strings.Fields(line)
		if len(row) <= inodeColumn || row[stateColumn] != listening || !sockets[row[inodeColumn]] {
			continue
		}
		_, hexPort, _ := strings.Cut(row[localColumn], ":")
		if port, err := strconv.ParseUint(hexPort, 16, 16); err == nil {
			found = append(found, int(port))
		}
	}
	return found, nil
}
