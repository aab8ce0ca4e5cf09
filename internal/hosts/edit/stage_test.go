package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func stage(t *testing.T, s *Stage, path, text string) *File {
	f, err := s.Open(path)
	require.NoError(t, err)
	f.Text = text
	return f
}

func assertFile(t *testing.T, path, text string, mode fs.FileMode) {
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, text, string(b))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, mode, info.Mode().Perm())
}

func TestCommitKeepsLinksModesAndTheByteOrderMark(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("real", []byte("\ufeffold"), 0o600))
	require.NoError(t, os.Chmod("real", 0o640))
	require.NoError(t, os.Symlink("real", "link"))
	require.NoError(t, os.Symlink("later/made", "dangling"))

	var s Stage
	assert.Same(t, stage(t, &s, "real", "first"), stage(t, &s, "link", "new"))
	stage(t, &s, "dangling", "key").Private = true
	require.NoError(t, s.Commit())

	assertFile(t, "real", "\ufeffnew", 0o640)
	assertFile(t, "later/made", "key", 0o600)
	for _, link := range []string{"link", "dangling"} {
		_, err := os.Readlink(link)
		assert.NoError(t, err)
	}
}

func TestCommitWritesNothingIfAFileChangedMeanwhile(t *testing.T) {
	dir := t.TempDir()
	var s Stage
	stage(t, &s, filepath.Join(dir, "first"), "ours")
	stage(t, &s, filepath.Join(dir, "second"), "ours")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "second"), []byte("theirs"), 0o600))

	require.ErrorContains(t, s.Commit(), "second changed in the meantime")
	assertFile(t, filepath.Join(dir, "second"), "theirs", 0o600)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestOpenRefusesWhatIsNotText(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("wide.json", []byte("\xff\xfe{\x00}\x00"), 0o600))
	_, err := new(Stage).Open("wide.json")
	assert.EqualError(t, err, "wide.json: line 1: a NUL byte, as in UTF-16 text; save the file as UTF-8")
	_, err = new(Stage).Open(".")
	assert.ErrorContains(t, err, "not a regular file")
}

func TestDiffHidesSecrets(t *testing.T) {
	f := &File{Path: "config", exists: true, original: "\"GITHUB_TOKEN\": \"hush1\"\n"}
	f.Text = f.original + "headers = {Authorization = 'Bearer hush2'}\n\"usage_key\": \"hush3\"\nurl = 'shown'\n"
	assert.NotContains(t, f.Diff(), "hush")
	assert.Contains(t, f.Diff(), "+url = 'shown'")
}
