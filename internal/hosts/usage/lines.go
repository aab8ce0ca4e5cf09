package usage

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// eachLine decodes the JSON lines of a file, of any length, until visit returns false.
// The host may be writing the last line, and has many kinds that mean nothing here, so a line
// that is not JSON is passed over and a field of another type is left empty.
func eachLine[T any](path string, visit func(T) bool) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()

	lines := bufio.NewReader(transform.NewReader(f, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	for {
		line, readErr := lines.ReadBytes('\n')
		var v T
		if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &v)); !broken && !visit(v) {
			return nil
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}

// readDir reads every record in a directory, which a session with no subagents lacks.
func readDir(dir string, read func(path string) (*record, error)) ([]*record, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var records []*record
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".jsonl") {
			r, readErr := read(filepath.Join(dir, e.Name()))
			records, err = append(records, r), errors.Join(err, readErr)
		}
	}
	return records, err
}

// text is content that is either a string or a list of parts.
type text string

func (t *text) UnmarshalJSON(b []byte) error {
	if json.Unmarshal(b, (*string)(t)) == nil {
		return nil
	}
	var parts []struct{ Text string }
	_ = json.Unmarshal(b, &parts) // Content of any other form holds no text.
	for _, p := range parts {
		*t += text(p.Text + "\n")
	}
	return nil
}
