package hosts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer"
)

func allFiles() []File {
	var files []File
	for _, h := range All() {
		files = append(files, h.Files()...)
	}
	return files
}

func TestTextsKeepToTheirTokenBudgets(t *testing.T) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	require.NoError(t, err)
	budgets := map[Component]int{Rule: 150, Agent: 450, Command: 900}
	for _, f := range allFiles() {
		n, err := codec.Count(f.Content)
		require.NoError(t, err)
		t.Logf("%4d tokens  %s", n, f.Path)
		assert.Less(t, n, budgets[f.Component], f.Path)
	}
}

func TestOnePathHasOneContent(t *testing.T) {
	seen := map[string]string{}
	for _, f := range allFiles() {
		if content, ok := seen[f.Path]; ok {
			assert.Equal(t, content, f.Content, f.Path)
		}
		seen[f.Path] = f.Content
	}
}

func TestEveryCommandCarriesTheWholeLoop(t *testing.T) {
	for _, f := range allFiles() {
		if f.Component != Command || f.WritePolicy == ManualInstall {
			continue
		}
		for _, point := range []string{
			"self-contained", "`context`", "skip Elis", "`verify`", "begin: true, delegate: true",
			"You must set each executor's model", spawning[f.Host], "Never invent `usage`", "also after a failure",
			"verbatim", "**Resume**", "**Relay**", fmt.Sprintf(`setup_version: "%d"`, Version),
		} {
			assert.Contains(t, f.Content, point, f.Path)
		}
	}
}

func TestAgentsAndCommandsParseAndDescribeThemselves(t *testing.T) {
	for _, f := range allFiles() {
		if f.Component == Rule {
			continue
		}
		var head struct{ Description string }
		if strings.HasSuffix(f.Path, ".toml") {
			require.NoError(t, toml.Unmarshal([]byte(f.Content), &head), f.Path)
		} else {
			require.NoError(t, yaml.Unmarshal([]byte(strings.Split(f.Content, "---\n")[1]), &head), f.Path)
		}
		assert.NotEmpty(t, head.Description, f.Path)
		if f.Component == Agent {
			assert.Contains(t, f.Content, "Report `ok` only after you saw it pass", f.Path)
		}
	}
}

func TestStampTellsEditsFromReformatting(t *testing.T) {
	for _, f := range allFiles() {
		assert.True(t, Unedited(f.Content), f.Path)
		assert.True(t, Unedited(strings.ReplaceAll(f.Content, "\n", "\r\n")+"\r\n"), f.Path)
		assert.False(t, Unedited(f.Content+"Use tabs.\n"), f.Path)
		assert.False(t, Unedited(strings.Replace(f.Content, "Elis", "Ellis", 1)), f.Path)
	}
	assert.False(t, Unedited("my own notes\n"))
}
