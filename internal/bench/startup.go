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
	time.Sleep(idleFor)
	resident, err := residentMB(ctx, b.server.PID())
	row("memory when idle|%.0f MB|", resident)
	return err
}

func residentMB(ctx context.Context, pid int) (float64, error) {
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, err
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kilobytes * 1024 / 1e6, err
}
