package edit

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line is parsed later, and overrides this.
	os.Exit(m.Run())
}

func TestJSONAdditionsFollowTheFilesLayout(t *testing.T) {
	for before, after := range map[string]string{
		"":                            "{\n  \"s\": {\n    \"e\": 1\n  }\n}\n",
		"// mine":                     "// mine\n{\n  \"s\": {\n    \"e\": 1\n  }\n}\n",
		`{"a":1}`:                     `{"a":1,"s": {` + "\n    \"e\": 1\n  }}",
		"{\r\n\t\"a\": 1 // why\r\n}": "{\r\n\t\"a\": 1, // why\r\n\t\"s\": {\r\n\t\t\"e\": 1\r\n\t}\r\n}",
		"{\n    \"s\": {\n        \"x\": 2,\n    },\n}\n": "{\n    \"s\": {\n        \"x\": 2,\n        \"e\": 1,\n    },\n}\n",
		`{"s": null}`:                   "{\"s\": {\n    \"e\": 1\n  }}",
		`{"s": {"e": /* mine */ 0}}`:    `{"s": {"e": /* mine */ 1}}`,
		`{"s": {"e": 0}, "s": {"e":0}}`: `{"s": {"e": 0}, "s": {"e":1}}`,
	} {
		doc, err := ParseJSON(before)
		require.NoError(t, err)
		require.NoError(t, doc.Set(1, "s", "e"))
		assert.Equal(t, after, doc.String())
	}
}

func TestJSONFaultsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1\n  \"b\": 2\n}":   "line 3: ",
		"{\n  \"a\": 1,\n":               "line 3: ",
		"\n[1]":                          "line 2: expected a JSON object",
		"{\n\n  \"s\": [\"list\"]\n}":    "line 3: s does not have the form",
		"{\n<<<<<<< HEAD\n\"a\": 1\n}":   "line 2: ",
		"{\n  \"a\": 1\n}\n{\"b\": 2}\n": "line 4: ",
	} {
		doc, err := ParseJSON(text)
		if err == nil {
			err = doc.Set(1, "s", "e")
		}
		assert.ErrorContains(t, err, want, text)
	}
}

// drawObject draws a non-empty object with any mix of space, comments and trailing commas.
func drawObject(t *rapid.T, depth int) string {
	space := func() string {
		return rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t", " // note\n  ", "/* note */", "\n\n /* a\n note */\n"}).Draw(t, "space")
	}
	members := make([]string, rapid.IntRange(1, 3).Draw(t, "members"))
	for i := range members {
		value := rapid.SampledFrom([]string{`1`, `"// text"`, `[1, 2,]`, `"\u00e9"`}).Draw(t, "value")
		if i == 0 && depth > 0 {
			value = drawObject(t, depth-1)
		}
		members[i] = fmt.Sprintf(`%s"k%d":%s%s%s`, space(), i, space(), value, space())
	}
	return "{" + strings.Join(members, ",") + rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + space() + "}"
}

func TestJSONDeleteUndoesSetByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawObject(t, 1)
		path := rapid.SampledFrom([][]string{{"new"}, {"k0", "new"}, {"new", "deep", "er"}}).Draw(t, "path")
		doc, err := ParseJSON(text)
		require.NoError(t, err)
		require.NoError(t, doc.Set([]string{"a & b"}, path...))

		doc, err = ParseJSON(doc.String())
		require.NoError(t, err)
		var got []string
		require.NoError(t, doc.Get(&got, path...))
		require.Equal(t, []string{"a & b"}, got)

		doc.Delete(path...)
		require.Equal(t, text, doc.String())
	})
}

func TestJSONDeleteAnywhereKeepsTheRestAndItsComments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawObject(t, 0)
		key := rapid.SampledFrom([]string{"k0", "k1", "k2"}).Draw(t, "key")
		doc, err := ParseJSON(text)
		require.NoError(t, err)
		var want, got map[string]any
		require.NoError(t, doc.Get(&want))
		delete(want, key)

		doc.Delete(key)
		doc, err = ParseJSON(doc.String())
		require.NoError(t, err)
		require.NoError(t, doc.Get(&got))
		require.Equal(t, want, got)
		// Only a comment between the deleted key and its value may go.
		require.GreaterOrEqual(t, strings.Count(doc.String(), "note"), strings.Count(text, "note")-1)
	})
}
