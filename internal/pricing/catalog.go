package pricing

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// prices.json is the output of `elis prices update`. hosts.json adds the hosts' ladders, their short names for models, and what that lacks.
var (
	//go:embed prices.json
	builtinPrices []byte
	//go:embed hosts.json
	builtinHosts []byte
)

// Model is one entry of the catalog.
type Model struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	// Prices are in date order. An entry without any only gives a known model more aliases.
	Prices []Price `json:"prices,omitempty"`
}

// Catalog prices models and knows each host family's default ladder. It is safe for concurrent use.
type Catalog struct{ current atomic.Pointer[entries] }

type entries struct {
	ids     map[string]string // normalized name or alias -> id
	models  map[string]Model
	ladders map[string]Ladder
	asOf    string
}

// File is a price file. Its name is for errors.
type File struct {
	Name string
	Data []byte
}

// Load builds the catalog from the built-in prices and the given price files, later ones on top.
func Load(files ...File) (*Catalog, error) {
	e := &entries{ids: map[string]string{}, models: map[string]Model{}, ladders: map[string]Ladder{}}
	for _, source := range slices.Concat([]File{{"prices.json", builtinPrices}, {"hosts.json", builtinHosts}}, files) {
		f, err := parseFile(source.Data)
		if err == nil {
			err = e.merge(f)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
	}
	c := &Catalog{}
	c.current.Store(e)
	return c, nil
}

// Adopt makes the catalog the same as another, for everyone who holds it.
func (c *Catalog) Adopt(other *Catalog) { c.current.Store(other.current.Load()) }

func (e *entries) merge(f file) error {
	if f.AsOf != "" && f.AsOf < e.asOf {
		return nil
	}
	e.asOf = max(e.asOf, f.AsOf)
	for family := range f.Ladders {
		if _, known := e.ladders[family]; !known && len(e.ladders) > 0 {
			return fmt.Errorf("ladders: %q is not one of the host families %v", family, slices.Sorted(maps.Keys(e.ladders)))
		}
	}
	maps.Copy(e.ladders, f.Ladders)
	for _, m := range f.Models {
		// A model keeps its id and its aliases, whichever spelling reprices it.
		if old, known := e.models[e.ids[normalize(m.ID)]]; known && normalize(old.ID) == normalize(m.ID) {
			m.ID = old.ID
			if m.Aliases = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Aliases, m.Aliases)))); len(m.Prices) == 0 {
				m.Prices = old.Prices
			}
		}
		if len(m.Prices) == 0 {
			return fmt.Errorf("model %q needs at least one entry in prices", m.ID)
		}
		e.models[m.ID] = m
		for _, name := range append([]string{m.ID}, m.Aliases...) {
			e.ids[normalize(name)] = m.ID
		}
	}
	return nil
}

// ID returns one name for all spellings of a model, whether or not the catalog knows it.
func (c *Catalog) ID(model string) string {
	e := c.current.Load()
	if _, exact := e.models[model]; exact {
		return model
	}
	key := normalize(model)
	if id, ok := e.ids[key]; ok {
		return id
	}
	return key
}

// Models lists the catalog by id.
func (c *Catalog) Models() []Model {
	return slices.SortedFunc(maps.Values(c.current.Load().models), func(a, b Model) int { return strings.Compare(a.ID, b.ID) })
}

// Ladder returns a host family's default models.
func (c *Catalog) Ladder(family string) Ladder { return c.current.Load().ladders[family] }

// Price returns the rates in force on a day. An unknown model has none: it is not free.
func (c *Catalog) Price(model string, on time.Time) (Price, bool) {
	day := on.UTC().Format(time.DateOnly)
	for _, p := range slices.Backward(c.current.Load().models[c.ID(model)].Prices) {
		if p.From <= day {
			return p, true
		}
	}
	return Price{}, false
}

// Cost prices a usage report, if it can.
func (c *Catalog) Cost(u Usage, on time.Time) (Micros, bool) {
	if u.Cost > 0 {
		return u.Cost, true
	}
	price, ok := c.Price(u.Model, on)
	if !ok || u.Tokens == (Tokens{}) {
		return 0, false
	}
	return price.Cost(u.Tokens), true
}
