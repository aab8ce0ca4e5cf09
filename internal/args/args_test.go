package args

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

type item struct {
	ID    ID     `json:"item_id" arg:"required" alias:"id"`
	Size  string `json:"size" enum:"small,extra_large"`
	Kind  string `json:"kind" arg:"loose" enum:"a,b"`
	Notes []Text `json:"notes"`
	Old   Text   `json:"old" arg:"dropped" doc:"is gone"`
}

type order struct {
	Name    string `json:"name"`
	Count   *int   `json:"count"`
	Rush    bool   `json:"rush"`
	After   []ID   `json:"after"`
	Items   []item `json:"items"`
	Options struct {
		Private bool `json:"private"`
	} `json:"options" arg:"strict"`
}

func decode(t require.TestingT, raw string) (o order, warnings []string) {
	warnings, err := Decode([]byte(raw), &o)
	require.NoError(t, err, raw)
	return o, warnings
}

// garble rewrites clean JSON in the ways that models do.
func garble(t *rapid.T, value any) any {
	flip := func() bool { return rapid.Bool().Draw(t, "flip") }
	switch v := value.(type) {
	case map[string]any:
		out := map[string]any{}
		for _, f := range append(fieldsOf(reflect.TypeFor[order]()), append(fieldsOf(reflect.TypeFor[item]()), field{name: "private"})...) {
			member, sent := v[f.name]
			if !sent {
				continue
			}
			if s, ok := member.(string); ok && len(f.enum) > 0 && flip() {
				member = strings.ToUpper(strings.ReplaceAll(s, "_", " "))
			}
			out[rapid.SampledFrom([]string{f.name, strings.ToUpper(f.name), strings.ReplaceAll(f.name, "_", "-")}).Draw(t, "key")] = garble(t, member)
		}
		out["unsent"], value = nil, out
	case []any:
		var out []any
		for _, each := range v {
			out = append(out, garble(t, each))
		}
		if flip() {
			out = append(out, nil)
		}
		value = out
	case string:
		return v
	}
	if flip() {
		return string(Encode(value))
	}
	return value
}

func TestGarbledArgumentsDecodeAsCleanOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clean := fmt.Sprintf(`{"name":%s,"count":%d,"rush":true,"after":[1,"b"],"options":{"private":true},
			"items":[{"item_id":30.10,"size":"extra_large","notes":["x","y"]},{"item_id":"k"}]}`,
			Encode(rapid.String().Draw(t, "name")), rapid.IntRange(-1e6, 1e6).Draw(t, "count"))
		parsed, err := parse([]byte(clean))
		require.NoError(t, err)
		want, _ := decode(t, clean)
		got, warnings := decode(t, string(Encode(garble(t, parsed))))
		require.Equal(t, want, got)
		require.Empty(t, warnings)
		require.EqualValues(t, "30.10", got.Items[0].ID)
	})
}

func TestAnyJSONIsDecodedOrRefusedWithACode(t *testing.T) {
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		leaf := rapid.SampledFrom([]any{nil, true, 1, -0.5, json.Number("1e999"), "", "x", "[", "[1]", `{"id":1}`, "NaN"})
		if depth == 0 {
			return leaf
		}
		keys := rapid.SampledFrom([]string{"name", "count", "rush", "after", "items", "options", "id", "item_id", "size", "notes", "private"})
		return rapid.OneOf(leaf, rapid.SliceOfN(value(depth-1), 0, 3).AsAny(), rapid.MapOfN(keys, value(depth-1), 0, 3).AsAny())
	}
	rapid.Check(t, func(t *rapid.T) {
		_, err := Decode(Encode(value(3).Draw(t, "arguments")), new(order))
		require.True(t, err == nil || fault.Is(err, fault.InvalidArguments), "%v", err)
	})
}

func TestLoneValuesAndWarnings(t *testing.T) {
	got, warnings := decode(t, `{"after":"1, 2","items":[{"id":1,"notes":"a, b","kind":"z","old":"x","hue":1},{"id":2,"notes":[{"exit":0},3],"hue":2}]}`)
	require.Equal(t, []ID{"1", "2"}, got.After)
	require.Equal(t, []item{{ID: "1", Notes: []Text{"a, b"}}, {ID: "2", Notes: []Text{`{"exit":0}`, "3"}}}, got.Items)
	require.Equal(t, []string{
		"items[0].hue was ignored: it is not a known key", `items[0].kind was ignored: it is "z", not one of a, b`, "items[0].old was ignored: it is gone",
	}, warnings)
}

func TestRefusalsNameTheField(t *testing.T) {
	for raw, want := range map[string]string{
		`[1]`:                                "arguments must be an object, not a list",
		`{"count":"1,200"}`:                  `count must be a number, not "1,200"`,
		`{"count":1.5}`:                      "count must be a whole number",
		`{"rush":"perhaps"}`:                 "rush must be true or false",
		`{"name":{"a":1}}`:                   "name must be a string, not an object",
		`{"items":[{"size":"small"}]}`:       "items[0].item_id is required",
		`{"items":[{"id":1,"item_id":2}]}`:   "have different values",
		`{"items":[{"id":1,"size":"huge"}]}`: "use one of small, extra_large",
		`{"options":{"privat":true}}`:        "options.privat is not known; the keys of options are private",
	} {
		_, err := Decode([]byte(raw), new(order))
		require.ErrorContains(t, err, want)
	}
}

func TestSizeIsThatOfTheCompactJSON(t *testing.T) {
	const raw = `{"name":"Ada","count":12,"items":[{"item_id":"1","notes":["x","yz"]}]}`
	o, _ := decode(t, raw)
	require.InDelta(t, len(raw), Size(o), 4)
}
