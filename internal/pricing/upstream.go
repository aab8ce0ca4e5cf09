package pricing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// UpstreamURL is version 2 of the data of https://github.com/pydantic/genai-prices.
const UpstreamURL = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"

const upstreamCredit = "List prices in USD per million tokens, from pydantic/genai-prices (MIT, Copyright Pydantic Services Inc.)"

// makers are the providers that sell their own models. The first to list a model gives its price.
var makers = []string{"anthropic", "openai", "google", "deepseek", "minimax", "moonshotai", "x-ai", "zai"}

// notForCode matches the models that no coding host runs a task on.
var notForCode = regexp.MustCompile(`(?i)image|audio|tts|realtime|transcribe|embedding|live|vision|search|davinci|babbage|curie|^ada$|ft[:-]|:`)

type upstreamProvider struct {
	ID     string `json:"id"`
	Models []struct {
		ID     string           `json:"id"`
		Match  upstreamMatch    `json:"match"`
		Prices upstreamSchedule `json:"prices"`
	} `json:"models"`
}

type upstreamMatch struct {
	Equals     string          `json:"equals"`
	StartsWith string          `json:"starts_with"`
	Or         []upstreamMatch `json:"or"`
}

// names lists the spellings that a rule gives in full.
func (m upstreamMatch) names() []string {
	names := []string{m.Equals, m.StartsWith}
	for _, other := range m.Or {
		names = append(names, other.names()...)
	}
	return names
}

type upstreamPeriod struct {
	Constraint *struct {
		StartDate string `json:"start_date"`
	} `json:"constraint"`
	Prices struct {
		Input      upstreamRate `json:"input_mtok"`
		Output     upstreamRate `json:"output_mtok"`
		CacheRead  upstreamRate `json:"cache_read_mtok"`
		CacheWrite upstreamRate `json:"cache_write_mtok"`
	} `json:"prices"`
}

// upstreamSchedule is a list of periods, or the prices of the only one.
type upstreamSchedule []upstreamPeriod

func (s *upstreamSchedule) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = fmt.Appendf(nil, `[{"prices":%s}]`, data)
	}
	return json.Unmarshal(data, (*[]upstreamPeriod)(s))
}

// upstreamRate is a number, or a base with tiers.
type upstreamRate struct {
	Base  float64 `json:"base"`
	Tiers []struct {
		Start float64 `json:"start"`
		Price float64 `json:"price"`
	} `json:"tiers"`
}

func (r *upstreamRate) UnmarshalJSON(data []byte) error {
	type tiered upstreamRate
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*tiered)(r))
	}
	return json.Unmarshal(data, &r.Base)
}

func (r upstreamRate) long() float64 {
	if len(r.Tiers) == 0 {
		return r.Base
	}
	return r.Tiers[0].Price
}

// prices leaves out the periods that depend on the time of day.
func (s upstreamSchedule) prices() []Price {
	var all []Price
	for _, period := range s {
		r := period.Prices
		p := Price{Rates: Rates{r.Input.Base, r.Output.Base, r.CacheRead.Base, r.CacheWrite.Base}}
		if len(r.Input.Tiers) > 0 {
			p.LongContext = &LongContext{r.Input.Tiers[0].Start, Rates{r.Input.long(), r.Output.long(), r.CacheRead.long(), r.CacheWrite.long()}}
		}
		if period.Constraint != nil {
			p.From = period.Constraint.StartDate
		}
		if period.Constraint == nil || p.From != "" {
			all = append(all, p)
		}
	}
	return all
}

// FromUpstream turns genai-prices data into a price file, with one model a line.
func FromUpstream(data []byte, today time.Time) ([]byte, error) {
	var providers []upstreamProvider
	if err := json.Unmarshal(data, &providers); err != nil {
		return nil, fmt.Errorf("not genai-prices data: %w", err)
	}
	models := pick(providers)
	if len(models) == 0 {
		return nil, errors.New("not genai-prices data: it prices no model of a known maker")
	}
	lines := make([][]byte, len(models))
	for i, m := range models {
		lines[i], _ = json.Marshal(m) // checked numbers and strings always encode
	}
	return fmt.Appendf(nil, "{\n\"credit\": %q,\n\"as_of\": %q,\n\"models\": [\n%s\n]\n}\n",
		upstreamCredit, today.UTC().Format(time.DateOnly), bytes.Join(lines, []byte(",\n"))), nil
}

// pick keeps one entry for each model. Of two ids that normalize alike, the shorter is the model and the other a snapshot.
func pick(providers []upstreamProvider) []Model {
	var models []Model
	for _, maker := range makers {
		var own []Model
		for _, provider := range providers {
			for _, m := range provider.Models {
				model := Model{ID: m.ID, Aliases: m.Match.names(), Prices: m.Prices.prices()}
				if provider.ID == maker && !notForCode.MatchString(m.ID) && len(model.Prices) > 0 && model.check() == nil {
					own = append(own, model)
				}
			}
		}
		slices.SortStableFunc(own, func(a, b Model) int { return len(a.ID) - len(b.ID) })
		models = append(models, own...)
	}
	taken := map[string]bool{"": true}
	isTaken := func(name string) bool {
		key := normalize(name)
		defer func() { taken[key] = true }()
		return taken[key] || notForCode.MatchString(name) || key[len(key)-1] == '-'
	}
	models = slices.DeleteFunc(models, func(m Model) bool { return isTaken(m.ID) })
	for i := range models {
		models[i].Aliases = slices.DeleteFunc(models[i].Aliases, isTaken)
	}
	slices.SortFunc(models, func(a, b Model) int { return cmp.Compare(a.ID, b.ID) })
	return models
}
