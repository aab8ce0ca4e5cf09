package edit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// layout is how a document breaks and indents its lines. hujson's own Patch and
// Format would either not indent an addition or re-indent the user's whole file.
type layout struct{ newline, unit string }

// add appends a child, at this depth, to an object or an array. remove is its exact inverse.
func (l layout) add(parent *hujson.Value, depth int, key string, value any) error {
	n := size(parent)
	comments, closing := splitLead(*gap(parent, n))
	if n == 0 && closing == "" && strings.TrimSpace(comments) == "" {
		comments, closing = "", l.newline+strings.Repeat(l.unit, depth-1)
	}
	inline := closing == ""
	indent := indentOf(closing) + l.unit
	v, err := l.render(value, indent, inline)
	if err != nil {
		return err
	}
	// hujson writes a trailing comma where the last value's AfterExtra is not nil.
	if n > 0 && child(parent, n-1).AfterExtra != nil {
		v.AfterExtra = hujson.Extra{}
	}

	switch c := parent.Value.(type) {
	case *hujson.Object:
		v.BeforeExtra = hujson.Extra(" ")
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: v})
	case *hujson.Array:
		c.Elements = append(c.Elements, v)
	}
	if !inline {
		*gap(parent, n), *gap(parent, n+1) = hujson.Extra(comments+l.newline+indent), hujson.Extra(closing)
	}
	return nil
}

func (l layout) render(value any, indent string, inline bool) (hujson.Value, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if !inline {
		enc.SetIndent(indent, l.unit)
	}
	if err := enc.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(b.String()), "\n", l.newline)))
}

// remove takes out child i and keeps the comments around it.
func remove(parent *hujson.Value, i int) {
	n := size(parent)
	trailingComma := child(parent, n-1).AfterExtra != nil
	before, following := string(*gap(parent, i)), string(*gap(parent, i+1))
	if after := child(parent, i).AfterExtra; len(bytes.TrimSpace(after)) > 0 {
		before += string(after)
	}
	// A line comment needs its line end, unless what follows brings one.
	if comments, _ := splitLead(hujson.Extra(before)); strings.TrimSpace(before) == "" || strings.IndexAny(following, "\r\n") == 0 {
		before = comments
	}

	switch c := parent.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
	rest := before + following
	if n == 1 && strings.TrimSpace(rest) == "" {
		rest = ""
	}
	if i == n-1 && n > 1 {
		last := child(parent, i-1)
		if !trailingComma {
			rest, last.AfterExtra = string(last.AfterExtra)+rest, nil
		} else if last.AfterExtra == nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
	*gap(parent, i) = hujson.Extra(rest)
}

func size(v *hujson.Value) int {
	if o, ok := v.Value.(*hujson.Object); ok {
		return len(o.Members)
	}
	return len(v.Value.(*hujson.Array).Elements)
}

func child(v *hujson.Value, i int) *hujson.Value {
	if o, ok := v.Value.(*hujson.Object); ok {
		return &o.Members[i].Value
	}
	return &v.Value.(*hujson.Array).Elements[i]
}

// gap is the space and comments before child i, or before the closing bracket.
func gap(v *hujson.Value, i int) *hujson.Extra {
	if o, ok := v.Value.(*hujson.Object); ok {
		if i == len(o.Members) {
			return &o.AfterExtra
		}
		return &o.Members[i].Name.BeforeExtra
	}
	a := v.Value.(*hujson.Array)
	if i == len(a.Elements) {
		return &a.AfterExtra
	}
	return &a.Elements[i].BeforeExtra
}

var leadPattern = regexp.MustCompile(`\r?\n[ \t]*$`)

// splitLead cuts the final line end and indent off a gap.
func splitLead(e hujson.Extra) (comments, lead string) {
	lead = string(leadPattern.Find(e))
	return string(e[:len(e)-len(lead)]), lead
}

func indentOf(lead string) string { return strings.TrimLeft(lead, "\r\n") }
