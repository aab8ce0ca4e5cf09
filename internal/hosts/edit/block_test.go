package edit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var testBlock = Block{"<begin>", "<end>"}

func TestBlockRemoveUndoesSetByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t, []string{"", "# Title", "Text that mentions <begin> in passing.", "caf\xe9", "  "})
		edited, err := testBlock.Set(text, "<begin>\nold\n<end>\n")
		require.NoError(t, err)
		edited, err = testBlock.Set(edited, "<begin>\nnew\n<end>\n")
		require.NoError(t, err)

		found, err := testBlock.Find(edited)
		require.NoError(t, err)
		require.Contains(t, found, "new")
		restored, err := testBlock.Remove(edited)
		require.NoError(t, err)
		require.Equal(t, text, restored)
	})
}

func TestBlockIsReplacedWhereItStands(t *testing.T) {
	got, err := testBlock.Set("above\n<begin>\nold\n<end>\nbelow\n", "<begin>\nnew\n<end>\n")
	require.NoError(t, err)
	assert.Equal(t, "above\n<begin>\nnew\n<end>\nbelow\n", got)
}

func TestUnpairedMarkersAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"a\n<begin>\nmine\n":               "line 2: <begin> has no <end> below it",
		"a\n\n<end>\n":                     "line 3: <end> has no <begin> above it",
		"<begin>\n<end>\n<begin>\n<end>\n": "line 3: a second <begin>; keep one block",
	} {
		_, err := testBlock.Set(text, "")
		assert.EqualError(t, err, want)
	}
}
