package main

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const idleFor = 5 * time.Second

// startup times a warm start until /readyz passes, and then reads the idle process's memory.
func startup(ctx context.Context, b *bench) error {
	header("Start", "Median of 5", "Slowest")
	for _, how := range []struct {
		name string
		stop func() error
	}{{"after a stop", b.server.Stop}, {"after kill -9", b.server.Kill}} {
		var took []time.Duration
		for range 5 {
			if err := how.stop(); err != nil {
				return err
			}
			one, err := timed(1, func() error { return b.server.Start(ctx) })
			if err != nil {
				return err
			}
			took = append(took, one...)
		}
		row("%s|%.2f s|%.2f s", how.name, median(took).Seconds(), slices.Max(took).Seconds())
	}
	return idleMemory(ctx, b, "memory when idle|%.0f MB|")
}

// idleMemory prints the resident size of the elis process after a pause.
func idleMemory(ctx context.Context, b *bench, format string) error {
	time.Sleep(idleFor)
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(b.server.PID())).Output()
	if err != nil {
		return err
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	row(format, kilobytes*1024/1e6)
	return err
}
