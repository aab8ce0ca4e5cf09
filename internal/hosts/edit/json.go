package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a JSON object that may have comments and trailing commas.
// A path names members by key and array elements by decimal index.
type JSON struct {
	source string
	root   hujson.Value
	layout layout
}

var hujsonPosition = regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`)

// ParseJSON reads text. One with nothing but space and comments is an empty object.
func ParseJSON(text string) (*JSON, error) {
	nl := newlineOf(text)
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		root, err = reparse(text, nl, err)
	}
	if err != nil {
		return nil, err
	}
	if root.Value.Kind() != '{' {
		return nil, errorAt(text, root.StartOffset, "expected a JSON object")
	}
	d := &JSON{source: text, root: root}
	d.layout = layout{newline: nl, unit: "  "}
	if _, lead := splitLead(*gap(&d.root, 0)); size(&d.root) > 0 && indentOf(lead) != "" {
		d.layout.unit = indentOf(lead)
	}
	return d, nil
}

// reparse accepts the two shapes that editors save and the parser refuses:
// a final comment with no line end, and no value at all.
func reparse(text, nl string, cause error) (hujson.Value, error) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += nl
	}
	for _, candidate := range []string{text, text + "{}" + nl} {
		if v, err := hujson.Parse([]byte(candidate)); err == nil {
			return v, nil
		}
	}
	m := hujsonPosition.FindStringSubmatch(cause.Error())
	if m == nil {
		return hujson.Value{}, cause
	}
	line, _ := strconv.Atoi(m[1])
	return hujson.Value{}, &SyntaxError{line, m[2]}
}

func (d *JSON) String() string { return d.root.String() }

// Empty reports whether nothing is left, not even a comment.
func (d *JSON) Empty() bool { return strings.Join(strings.Fields(d.String()), "") == "{}" }

// Get decodes the value at path into target, and leaves target alone if there is none.
func (d *JSON) Get(target any, path ...string) error {
	v := d.find(path)
	if v == nil {
		return nil
	}
	plain := v.Clone()
	plain.Standardize()
	if json.Unmarshal(plain.Pack(), target) != nil {
		return d.wrongShape(v, path)
	}
	return nil
}

// Set puts value at path, creating the objects above it. An equal value keeps its spelling.
func (d *JSON) Set(value any, path ...string) error {
	key := path[len(path)-1]
	parent, err := d.ensure(path[:len(path)-1], &hujson.Object{})
	if err != nil {
		return err
	}
	i := indexOf(parent, key)
	if i < 0 {
		return d.layout.add(parent, len(path), key, value)
	}
	fresh, err := d.layout.render(value, "", true)
	if err != nil {
		return err
	}
	if old := child(parent, i); !sameValue(*old, fresh) {
		old.Value = fresh.Value
	}
	return nil
}

// Append adds value to the array at path, creating it.
func (d *JSON) Append(value any, path ...string) error {
	array, err := d.ensure(path, &hujson.Array{})
	if err != nil {
		return err
	}
	return d.layout.add(array, len(path)+1, "", value)
}

// Delete removes the value at path, and each container above it that this leaves empty.
func (d *JSON) Delete(path ...string) {
	for ; len(path) > 0; path = path[:len(path)-1] {
		parent := d.find(path[:len(path)-1])
		if parent == nil {
			return
		}
		i := indexOf(parent, path[len(path)-1])
		if i < 0 {
			return
		}
		remove(parent, i)
		if size(parent) > 0 || len(*gap(parent, 0)) > 0 {
			return
		}
	}
}

func (d *JSON) find(path []string) *hujson.Value {
	v := &d.root
	for _, key := range path {
		i := indexOf(v, key)
		if i < 0 {
			return nil
		}
		v = child(v, i)
	}
	return v
}

// ensure returns the container at path, which is of empty's kind.
func (d *JSON) ensure(path []string, empty hujson.ValueTrimmed) (*hujson.Value, error) {
	if d.find(path) == nil {
		if err := d.Set(nil, path...); err != nil {
			return nil, err
		}
	}
	v := d.find(path)
	if v.Value.Kind() == 'n' {
		v.Value = empty
	}
	if v.Value.Kind() != empty.Kind() {
		return nil, d.wrongShape(v, path)
	}
	return v, nil
}

func (d *JSON) wrongShape(v *hujson.Value, path []string) error {
	return errorAt(d.source, v.StartOffset, "%s does not have the form that the host expects", strings.Join(path, "."))
}

// indexOf finds a child. Of repeated keys it takes the last, as the hosts' parsers do.
func indexOf(v *hujson.Value, key string) int {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i, m := range slices.Backward(c.Members) {
			if name, ok := m.Name.Value.(hujson.Literal); ok && name.String() == key {
				return i
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(key); err == nil && i < len(c.Elements) {
			return i
		}
	}
	return -1
}

func sameValue(a, b hujson.Value) bool {
	plain := func(v hujson.Value) []byte {
		if s, ok := v.Value.(hujson.Literal); ok && s.Kind() == '"' {
			return fmt.Appendf(nil, "%q", s.String())
		}
		v = v.Clone()
		v.Minimize()
		return v.Pack()
	}
	return bytes.Equal(plain(a), plain(b))
}
