package localstack

import (
	"context"
	"net/netip"
	"strconv"
	"strings"
)

// listeningPorts lists the TCP ports on which a process listens over IPv4.
func listeningPorts(ctx context.Context, pid int) ([]int, error) {
	fields, err := lsof(ctx, "-Fn", "-p", strconv.Itoa(pid), "-i4TCP", "-sTCP:LISTEN")
	var found []int
	for _, field := range fields {
		if addr, err := netip.ParseAddrPort(strings.TrimPrefix(field, "n")); err == nil {
			found = append(found, int(addr.Port()))
		}
	}
	return found, err
}
