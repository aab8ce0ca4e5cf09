package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func header(columns ...string) {
	fmt.Printf("| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

// row prints cells that format separates with "|".
func row(format string, values ...any) {
	fmt.Printf("| "+strings.ReplaceAll(format, "|", " | ")+" |\n", values...)
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// timed runs fn n times and returns how long each run took.
func timed(n int, fn func() error) ([]time.Duration, error) {
	took := make([]time.Duration, n)
	for i := range took {
		start := time.Now()
		if err := fn(); err != nil {
			return nil, err
		}
		took[i] = time.Since(start)
	}
	return took, nil
}

// readRows reads a JSON Lines file of the data folder.
func readRows[T any](b *bench, name string) ([]T, error) {
	file, err := os.Open(filepath.Join(b.data, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var rows []T
	for dec := json.NewDecoder(file); ; {
		var r T
		if err := dec.Decode(&r); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s, row %d: %w", name, len(rows)+1, err)
		}
		rows = append(rows, r)
	}
}
