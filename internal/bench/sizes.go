package main

import (
	"context"
	"strings"

	"github.com/elis-mcp/elis/internal/harness"
)

const waveWidth = 5

// planSizes times whole plans of a usual size, ten times that, and the largest, and then the commands.
func planSizes(ctx context.Context, b *bench) error {
	tenant, err := b.server.NewTenant(ctx)
	if err != nil {
		return err
	}
	header("Tasks, in waves of 5", "Style", "Whole plan", "Per task")
	for _, n := range []int{10, 100, 500} {
		for _, style := range harness.Styles {
			took, err := timed(3, func() error {
				_, err := harness.Drive(ctx, tenant.Client, style, "Measure a plan", chain(n, waveWidth))
				return err
			})
			if err != nil {
				return err
			}
			row("%d|%s|%.0f ms|%.1f ms", n, style, ms(median(took)), ms(median(took))/float64(n))
		}
	}
	workspace := []string{"--workspace", tenant.Workspace.Name}
	for _, command := range [][]string{{"demo"}, {"key", "create"}, {"plans", "list"}, {"report"}} {
		arguments := command
		if command[0] != "demo" {
			arguments = append(arguments, workspace...)
		}
		took, err := timed(5, func() error {
			return b.server.Command(ctx, arguments...).Run()
		})
		if err != nil {
			return err
		}
		row("|elis %s|%.0f ms|", strings.Join(command, " "), ms(median(took)))
	}
	return idleMemory(ctx, b, "|memory when idle again|%.0f MB|")
}
