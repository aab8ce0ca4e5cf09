package edit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var testTable = []string{"servers", "elis"}

func setURL(text string) (string, error) {
	return SetTOML(text, testTable, []string{"url", "headers"}, struct {
		URL string `toml:"url"`
	}{"new"})
}

func TestTOMLSetKeepsTheTablesOtherKeysAndComments(t *testing.T) {
	got, err := setURL(`[servers."elis"] # ours
# slow link
timeout = 90
url = "old" # was staging

[servers.elis.headers]
A = "b"

[other]
url = "theirs"
`)
	require.NoError(t, err)
	assert.Equal(t, `[servers."elis"] # ours
url = 'new'
# slow link
timeout = 90
# was staging


[other]
url = "theirs"
`, got)
}

func TestTOMLDeleteTakesSubTablesAndLeavesWhatFollows(t *testing.T) {
	got := DeleteTOML("a = 1\n\n[servers.elis]\nlist = [\n  1, # one\n]\n\n[servers.elis.tools.x]\ny = 2\n\n# about other\n[servers.elisa]\nz = 3\n", testTable)
	assert.Equal(t, "a = 1\n\n# about other\n[servers.elisa]\nz = 3\n", got)
}

func TestTOMLFaultsNameTheLine(t *testing.T) {
	assert.ErrorContains(t, DecodeTOML("a = 1\nb = \n", &struct{}{}), "line 2: ")
	assert.ErrorContains(t, DecodeTOML("[x]\na = 1\n\na = 2\n", &struct{}{}), "line 4: ")
	for _, text := range []string{"a = 1\nservers = { x = 1 }\n", "[servers]\nelis = { url = 'old' }\n", "a = 1\nservers.elis.url = 'old'\n"} {
		_, err := setURL(text)
		assert.ErrorContains(t, err, "line 2: this form leaves no place for a [servers.elis] table", text)
	}
}

func drawText(t *rapid.T, pieces []string) string {
	text := strings.Join(rapid.SliceOfDistinct(rapid.SampledFrom(pieces), rapid.ID).Draw(t, "lines"), "\n")
	text += rapid.SampledFrom([]string{"", "\n", "\n\n"}).Draw(t, "end")
	return strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
}

func TestTOMLDeleteUndoesSetByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t, []string{
			"", "# [servers.elis]", "a = 1 # note", "b = '''\n[servers.elis]\n# text\n'''", "c = [\n  1, # one\n]",
			"[servers.other]", "  [[list]]", `"d.e" = { f = 1 }`,
		})
		edited, err := setURL(text)
		require.NoError(t, err)
		var got struct {
			Servers struct{ Elis struct{ URL string } }
		}
		require.NoError(t, DecodeTOML(edited, &got))
		require.Equal(t, "new", got.Servers.Elis.URL)
		require.Equal(t, text, DeleteTOML(edited, testTable))
	})
}
