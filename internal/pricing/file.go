package pricing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// file is the format of the built-in catalog and of an operator's price file.
type file struct {
	Credit string `json:"credit,omitempty"`
	// AsOf is the day on which downloaded prices were fetched. They are passed over once the built-in ones are newer.
	AsOf    string            `json:"as_of,omitempty"`
	Ladders map[string]Ladder `json:"ladders,omitempty"`
	Models  []Model           `json:"models"`
}

func parseFile(data []byte) (file, error) {
	var f file
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return f, err
	}
	// People leave comments and trailing commas in a file that they write by hand.
	if data, err = hujson.Standardize(data); err != nil {
		return f, fmt.Errorf("not JSON: %w", err)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields() // a misspelt rate would otherwise be free
	if err := dec.Decode(&f); err != nil {
		return f, fmt.Errorf("not a price file: %w", err)
	}
	for family, ladder := range f.Ladders {
		if ladder.Frontier == "" {
			return f, fmt.Errorf("ladders.%s needs a frontier model", family)
		}
	}
	seen := map[string]bool{}
	for i, m := range f.Models {
		if err := m.check(); err != nil {
			return f, fmt.Errorf("models[%d] %q: %w", i, m.ID, err)
		}
		if seen[normalize(m.ID)] {
			return f, fmt.Errorf("models[%d] %q is listed twice", i, m.ID)
		}
		seen[normalize(m.ID)] = true
		slices.SortStableFunc(m.Prices, func(a, b Price) int { return cmp.Compare(a.From, b.From) })
	}
	return f, nil
}

func (m Model) check() error {
	if normalize(m.ID) == "" {
		return errors.New("needs an id")
	}
	for _, p := range m.Prices {
		if _, err := time.Parse(time.DateOnly, p.From); p.From != "" && err != nil {
			return fmt.Errorf("from is %q; write the day as YYYY-MM-DD", p.From)
		}
		if !p.valid() || (p.LongContext != nil && !p.LongContext.valid()) {
			return errors.New("input and output rates must be above 0, and no rate negative or above 10000 USD per million tokens")
		}
	}
	return nil
}

func (r Rates) valid() bool {
	return min(r.Input, r.Output) > 0 && min(r.CacheRead, r.CacheWrite) >= 0 &&
		max(r.Input, r.Output, r.CacheRead, r.CacheWrite) <= 10_000
}
