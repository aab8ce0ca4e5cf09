package pricing

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

const testPrices = `{"models": [
	{"id": "tiny", "aliases": ["wee"], "prices": [{"input": 1, "output": 2, "cache_read": 0.1}]},
	{"id": "big-1.5", "prices": [
		{"from": "2030-01-01", "input": 20, "output": 40},
		{"input": 10, "output": 20, "cache_read": 1, "long_context": {"above": 1000, "input": 30, "output": 60, "cache_read": 3}}]},
	{"id": "bigger", "prices": [{"input": 50, "output": 100}]}]}`

var (
	day        = time.Date(2029, 12, 31, 23, 59, 0, 0, time.UTC)
	testLadder = Ladder{Nano: "tiny", Frontier: "big-1.5"}
)

func load(t require.TestingT, text string) *Catalog {
	c, err := Load(File{"test.json", []byte(text)})
	require.NoError(t, err)
	return c
}

func TestSpellingsOfOneModel(t *testing.T) {
	c := load(t, testPrices)
	for _, name := range []string{
		"Claude-Haiku-4.5", " claude haiku 4 5 ", "claude-haiku-4-5-20251001", "claude-haiku-4-5@20251001", "claude-haiku-4-5[1m]",
		"anthropic/claude-haiku-4.5", "us.anthropic.claude-haiku-4-5-20251001-v1:0",
	} {
		require.Equal(t, "claude-haiku-4-5", c.ID(name), name)
	}
	for _, name := range []string{"claude-haiku-4-55", "claude-haiku-4-5-1", "tiny-2", ""} {
		_, priced := c.Cost(Usage{Model: name, Tokens: Tokens{Input: 1}}, day)
		require.False(t, priced, "%s is priced as another model", name)
	}
}

func TestEveryDefaultLadderIsPricedAndRises(t *testing.T) {
	c := load(t, testPrices)
	for _, family := range []string{"claude", "openai", "gemini", "antigravity"} {
		var rates []float64
		for l := c.Ladder(family); len(rates) < 3; {
			price, ok := c.Price([]string{l.Nano, l.Small, l.Frontier}[len(rates)], day)
			require.True(t, ok, family)
			rates = append(rates, price.Typical())
		}
		require.True(t, slices.IsSorted(rates), family)
	}
}

func TestCost(t *testing.T) {
	c := load(t, testPrices)
	cost := func(u Usage, on time.Time) Micros {
		cost, ok := c.Cost(u, on)
		require.True(t, ok)
		return cost
	}
	require.EqualValues(t, 100+20+100+7, cost(Usage{Model: "wee", Tokens: Tokens{100, 10, 1000, 7}}, day))
	require.EqualValues(t, 1000, cost(Usage{Model: "big-1-5", Tokens: Tokens{Input: 100}}, day))
	require.EqualValues(t, 2000, cost(Usage{Model: "big-1-5", Tokens: Tokens{Input: 100}}, day.Add(time.Minute)))
	require.EqualValues(t, 30*1001, cost(Usage{Model: "big-1.5", Tokens: Tokens{Input: 1001}}, day))
	require.EqualValues(t, 5, cost(Usage{Model: "unheard-of", Cost: 5}, day))

	price, _ := c.Price("big-1.5", day)
	reread := Tokens{Input: 10, CacheRead: 5000}
	require.EqualValues(t, 100+5000, price.Cost(reread))
	require.EqualValues(t, 300+15000, price.RequestCost(reread))
}

func TestOperatorFileGoesOnTop(t *testing.T) {
	c := load(t, "\ufeff"+`{"ladders": {"claude": {"frontier": "haiku"}}, "models": [{"id": "Claude-Haiku-5.5", "prices": [{"input": 7, "output": 7}]}, /* ours */]}`)
	price, _ := c.Price("haiku", day)
	require.InDelta(t, 7, price.Input, 0)
	require.Equal(t, Ladder{Frontier: "haiku"}, c.Ladder("claude"))

	stale := load(t, `{"as_of": "2020-01-01", "models": [{"id": "claude-haiku-5-5", "prices": [{"input": 7, "output": 7}]}]}`)
	price, _ = stale.Price("haiku", day)
	require.Less(t, price.Input, 7.0)
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"models\": [,]}": "line 2",
		`{"models": [{"id": "x", "prices": [{"input": 1, "out": 2}]}]}`:                          `"out"`,
		`{"models": [{"id": "x", "prices": [{"input": 1}]}]}`:                                    "above 0",
		`{"models": [{"id": "x", "prices": [{"from": "01/02/2027", "input": 1, "output": 1}]}]}`: "YYYY-MM-DD",
		`{"models": [{"id": "x"}]}`:                                                              "at least one entry",
		`{"ladders": {"cursor": {"frontier": "opus"}}}`:                                          "host families",
		`{"models": []} {"models": []}`:                                                          "after top-level value",
	} {
		_, err := Load(File{"mine.json", []byte(text)})
		require.ErrorContains(t, err, "mine.json")
		require.ErrorContains(t, err, cause)
	}
}

func TestFromUpstream(t *testing.T) {
	converted, err := FromUpstream([]byte(`[
		{"id": "reseller", "models": [{"id": "new", "match": {"equals": "new"}, "prices": {"input_mtok": 99, "output_mtok": 99}}]},
		{"id": "openai", "models": [
			{"id": "new-2029-01-01", "match": {"equals": "new-2029-01-01"}, "prices": {"input_mtok": 98, "output_mtok": 98}},
			{"id": "free", "match": {"equals": "free"}, "prices": {}},
			{"id": "new", "match": {"or": [{"equals": "new-codex"}, {"regex": "^x"}]}, "prices": [
				{"prices": {"input_mtok": 9, "output_mtok": 9}},
				{"constraint": {"start_time": "01:00:00Z", "end_time": "02:00:00Z"}, "prices": {"input_mtok": 97, "output_mtok": 97}},
				{"constraint": {"start_date": "2029-06-01"}, "prices": {"input_mtok": {"base": 1, "tiers": [{"start": 100, "price": 2}]}, "output_mtok": 3}}]}]}]`), day)
	require.NoError(t, err)
	c := load(t, string(converted))
	price, _ := c.Price("new-codex", day)
	require.Equal(t, Price{"2029-06-01", Rates{Input: 1, Output: 3}, &LongContext{100, Rates{Input: 2, Output: 3}}}, price)
	price, _ = c.Price("new", day.AddDate(-1, 0, 0))
	require.InDelta(t, 9, price.Input, 0)
	_, priced := c.Price("free", day)
	require.False(t, priced)

	for _, bad := range []string{"<html>", "[]", `{"models": []}`} {
		_, err := FromUpstream([]byte(bad), day)
		require.ErrorContains(t, err, "not genai-prices data")
	}
}

func try(model string, solved bool) Attempt {
	return Attempt{On: day, Solved: solved, Usage: []Usage{{Model: model, Tokens: Tokens{Input: 100}}}}
}

func saving(c *Catalog, attempts ...Attempt) (sum Micros) {
	for _, v := range c.Value(testLadder, attempts, func(_ string, _, repriced Micros) Micros { return repriced }) {
		sum += v.Baseline - v.Cost
	}
	return sum
}

func TestSaving(t *testing.T) {
	c := load(t, testPrices)
	for name, want := range map[string]struct {
		saved    Micros
		attempts []Attempt
	}{
		"solved cheaply":                  {900, []Attempt{try("tiny", true)}},
		"solved at the second try":        {800, []Attempt{try("tiny", false), try("tiny", true)}},
		"escalated":                       {-100, []Attempt{try("tiny", false), try("big-1.5", true)}},
		"frontier failed, then solved it": {-1000, []Attempt{try("big-1.5", false), try("big-1.5", true)}},
		"left unsolved":                   {-100, []Attempt{try("tiny", false)}},
		"a dearer model ran":              {0, []Attempt{try("bigger", true)}},
		"an unknown model ran first":      {0, []Attempt{try("mystery", false), try("tiny", true)}},
		"an attempt had no usage":         {0, []Attempt{{On: day}, try("tiny", true)}},
		"only a cost was given":           {90, []Attempt{{On: day, Solved: true, Usage: []Usage{{Model: "tiny", Cost: 10}}}}},
	} {
		require.Equal(t, want.saved, saving(c, want.attempts...), name)
	}
}

func TestOnlyAFullyPricedTaskSolvedBelowFrontierCanSave(t *testing.T) {
	c := load(t, testPrices)
	rapid.Check(t, func(t *rapid.T) {
		models := rapid.SliceOfN(rapid.SampledFrom([]string{"tiny", "big-1.5", "mystery"}), 1, 4).Draw(t, "models")
		attempts := make([]Attempt, len(models))
		for i, model := range models {
			attempts[i] = try(model, i == len(models)-1 && rapid.Bool().Draw(t, "solved"))
			attempts[i].Usage[0].Tokens.Output = rapid.Int64Range(0, 1e6).Draw(t, "output")
		}
		if saving(c, attempts...) > 0 {
			require.True(t, attempts[len(attempts)-1].Solved)
			require.Equal(t, []string{"tiny"}, slices.Compact(models))
		}
	})
}

func TestMoneyInWords(t *testing.T) {
	require.Equal(t, "$0.00 $0.0012 -$1.50", Micros(0).String()+" "+Micros(1234).String()+" "+Micros(-1_500_000).String())
	require.Equal(t, []Micros{29, 0}, []Micros{Micros(100).Share(0.29), Micros(-100).Share(0.5)})
}
