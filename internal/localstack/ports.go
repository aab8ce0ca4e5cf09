package localstack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
)

const (
	loopback = "127.0.0.1"
	// Spare ports lie below the range that the kernel gives to outgoing
	// connections, one of which could otherwise take a restarting child's port.
	firstSparePort = 20000
	sparePorts     = 10000
	spareAttempts  = 100
	// portPatience covers a dying orphan that has yet to close its listener.
	portPatience = 100 * time.Millisecond
)

// ports are where a Temporal listens.
type ports struct {
	GRPC int `json:"grpc"`
	Web  int `json:"web"`
}

var defaultPorts = ports{GRPC: 7233, Web: 8233}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// loadPorts gives zeros for a missing or damaged file, which is only a preference.
func loadPorts(path string) ports {
	var p ports
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &p) != nil {
		return ports{}
	}
	return p
}

func (p ports) save(path string) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o600)
}

// checkOwner fails unless the process listens on both ports.
func (p ports) checkOwner(ctx context.Context, pid int) error {
	owned, err := listeningPorts(ctx, pid)
	if err != nil {
		return err
	}
	if !slices.Contains(owned, p.GRPC) || !slices.Contains(owned, p.Web) {
		return fmt.Errorf("process %d does not listen on %d and %d", pid, p.GRPC, p.Web)
	}
	return nil
}

// claimPorts picks the last ports, else the default ones, else spare ones, and
// keeps other stacks off them until release.
func claimPorts(ctx context.Context, last ports) (p ports, release func() error, err error) {
	grpc, grpcClaim, err := claimAny(ctx, last.GRPC, defaultPorts.GRPC)
	if err != nil {
		return ports{}, nil, err
	}
	web, webClaim, err := claimAny(ctx, last.Web, defaultPorts.Web)
	if err != nil {
		return ports{}, nil, errors.Join(err, grpcClaim.Close())
	}
	return ports{GRPC: grpc, Web: web}, func() error { return errors.Join(grpcClaim.Close(), webClaim.Close()) }, nil
}

func claimAny(ctx context.Context, last, standard int) (port int, held net.PacketConn, err error) {
	if last > 0 {
		patience, cancel := context.WithTimeout(ctx, portPatience)
		defer cancel()
		if poll(patience, func() error { held, err = claim(ctx, last); return err }) == nil {
			return last, held, nil
		}
	}
	port = standard
	for range spareAttempts {
		if held, err = claim(ctx, port); err == nil {
			return port, held, nil
		}
		port = firstSparePort + rand.IntN(sparePorts)
	}
	return 0, nil, fmt.Errorf("find a free port for temporal: %w", err)
}

// claim reserves a free TCP port by binding the UDP port of the same number.
// Temporal must bind the TCP port itself, so that one is open to others while
// Temporal starts or restarts. The UDP port is a lock that all stacks honour,
// whichever user runs them, and that the kernel frees when its holder dies.
func claim(ctx context.Context, port int) (net.PacketConn, error) {
	var config net.ListenConfig
	held, err := config.ListenPacket(ctx, "udp4", address(port))
	if err != nil {
		return nil, err
	}
	probe, err := config.Listen(ctx, "tcp4", address(port))
	if err == nil {
		err = probe.Close()
	}
	if err != nil {
		return nil, errors.Join(err, held.Close())
	}
	return held, nil
}
