// Package pricefiles keeps the price catalog in step with the files on top of
// the built-in prices: the downloaded update, and then the operator's own.
package pricefiles

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/elis-mcp/elis/internal/pricing"
)

const (
	watchEvery      = 2 * time.Second
	downloadTimeout = time.Minute
	maxDownload     = 64 << 20
)

// Files says where prices are.
type Files struct {
	DataDir string
	// Operator is the path of the operator's file, if there is one.
	Operator string
}

func (f Files) downloaded() string { return filepath.Join(f.DataDir, "prices.json") }

// Load builds the catalog. An error names the file that is wrong.
func (f Files) Load() (*pricing.Catalog, error) {
	contents, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.build(contents)
}

// read returns the downloaded file and the operator's, each nil if there is none.
func (f Files) read() (contents [2][]byte, err error) {
	if contents[0], err = os.ReadFile(f.downloaded()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return contents, err
	}
	if f.Operator != "" {
		if contents[1], err = os.ReadFile(f.Operator); err != nil {
			return contents, fmt.Errorf("ELIS_PRICES_FILE: %w", err)
		}
	}
	return contents, nil
}

func (f Files) build(contents [2][]byte) (*pricing.Catalog, error) {
	var files []pricing.File
	for i, name := range []string{f.downloaded(), f.Operator} {
		if contents[i] != nil {
			files = append(files, pricing.File{Name: name, Data: contents[i]})
		}
	}
	return pricing.Load(files...)
}

// Watch brings the catalog up to date whenever a file changes, until the context ends. A bad file changes nothing.
func (f Files) Watch(ctx context.Context, catalog *pricing.Catalog, log *slog.Logger) {
	var seen [2][]byte
	for first := true; ctx.Err() == nil; first = false {
		if contents, err := f.read(); err == nil && !slices.EqualFunc(contents[:], seen[:], bytes.Equal) {
			seen = contents
			if fresh, err := f.build(contents); err != nil {
				log.Error("the prices in use stay as they are", "error", err)
			} else if catalog.Adopt(fresh); !first {
				log.Info("the prices were reloaded")
			}
		}
		time.Sleep(watchEvery)
	}
}

// Update fetches genai-prices data from a URL or a file, and keeps it in the data directory. It returns that file's path.
func (f Files) Update(ctx context.Context, from string) (string, error) {
	data, err := fetch(ctx, from)
	if err != nil {
		return "", err
	}
	converted, err := pricing.FromUpstream(data, time.Now())
	if err != nil {
		return "", fmt.Errorf("%s: %w", from, err)
	}
	if _, err := pricing.Load(pricing.File{Name: from, Data: converted}); err != nil {
		return "", err
	}
	if err := os.MkdirAll(f.DataDir, 0o700); err != nil {
		return "", err
	}
	return f.downloaded(), renameio.WriteFile(f.downloaded(), converted, 0o644)
}

func fetch(ctx context.Context, from string) ([]byte, error) {
	if !strings.Contains(from, "://") {
		return os.ReadFile(from)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, err
	}
	res, err := (&http.Client{Timeout: downloadTimeout}).Do(req)
	if err != nil {
		return nil, fmt.Errorf("%w; without a network, pass a copy of the file with --from", err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", from, res.Status)
	}
	return io.ReadAll(io.LimitReader(res.Body, maxDownload))
}
