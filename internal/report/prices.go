package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/elis-mcp/elis/internal/pricing"
)

// Prices is the rates in force on one day, in USD per million tokens.
type Prices []ModelPrice

// ModelPrice is one model's current price.
type ModelPrice struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	pricing.Price
}

// ListPrices returns the models whose id has the filter in it, or which the filter names.
func ListPrices(catalog *pricing.Catalog, filter string, on time.Time) (Prices, error) {
	var all Prices
	for _, m := range catalog.Models() {
		matches := strings.Contains(strings.ToLower(m.ID), strings.ToLower(filter)) || m.ID == catalog.ID(filter)
		if price, inForce := catalog.Price(m.ID, on); matches && inForce {
			all = append(all, ModelPrice{m.ID, m.Aliases, price})
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("no model matches %q; try `elis prices update`, or add it to the file that ELIS_PRICES_FILE names", filter)
	}
	return all, nil
}

func (p Prices) String() string {
	return table(func(w io.Writer) {
		fmt.Fprintln(w, "USD PER MILLION TOKENS\tINPUT\tOUTPUT\tCACHE READ\tCACHE WRITE\tLONG CONTEXT\tALSO CALLED")
		for _, m := range p {
			long := ""
			if l := m.LongContext; l != nil {
				long = fmt.Sprintf("%g and %g above %gk", l.Input, l.Output, l.Above/1000)
			}
			fmt.Fprintf(w, "%s\t%g\t%g\t%g\t%g\t%s\t%s\n", plain(m.ID), m.Input, m.Output, cmp.Or(m.CacheRead, m.Input), cmp.Or(m.CacheWrite, m.Input),
				long, plain(strings.Join(m.Aliases, ", ")))
		}
	})
}
