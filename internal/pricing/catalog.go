package pricing

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"time"
)

//go:embed catalog.json
var builtin []byte

// Model is one entry of the catalog.
type Model struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	// Prices are in date order.
	Prices []Price `json:"prices"`
}

// Catalog prices models and knows each host family's default ladder. It does not change once loaded.
type Catalog struct {
	ids     map[string]string // normalized name or alias -> id
	models  map[string]Model
	ladders map[string]Ladder
}

// Load builds the catalog from the built-in prices and the given price files, later ones on top.
func Load(files ...[]byte) (*Catalog, error) {
	c := &Catalog{ids: map[string]string{}, models: map[string]Model{}, ladders: map[string]Ladder{}}
	for _, data := range slices.Concat([][]byte{builtin}, files) {
		f, err := parseFile(data)
		if err != nil {
			return nil, err
		}
		for family := range f.Ladders {
			if _, known := c.ladders[family]; !known && len(c.ladders) > 0 {
				return nil, fmt.Errorf("ladders: %q is not one of the host families %v", family, slices.Sorted(maps.Keys(c.ladders)))
			}
		}
		maps.Copy(c.ladders, f.Ladders)
		for _, m := range f.Models {
			c.add(m)
		}
	}
	return c, nil
}

// add keeps the id and the aliases of a model that m reprices, whichever spelling m uses.
func (c *Catalog) add(m Model) {
	if old, ok := c.models[c.ID(m.ID)]; ok && normalize(old.ID) == normalize(m.ID) {
		m.ID = old.ID
	}
	c.models[m.ID] = m
	for _, name := range append([]string{m.ID}, m.Aliases...) {
		c.ids[normalize(name)] = m.ID
	}
}

// ID returns one name for all spellings of a model, whether or not the catalog knows it.
func (c *Catalog) ID(model string) string {
	key := normalize(model)
	if id, ok := c.ids[key]; ok {
		return id
	}
	return key
}

// Ladder returns a host family's default models.
func (c *Catalog) Ladder(family string) Ladder { return c.ladders[family] }

// Price returns the rates in force on a day. An unknown model has none: it is not free.
func (c *Catalog) Price(model string, on time.Time) (Price, bool) {
	day := on.UTC().Format(time.DateOnly)
	for _, p := range slices.Backward(c.models[c.ID(model)].Prices) {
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
