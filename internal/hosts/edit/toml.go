package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// DecodeTOML decodes text into target, and names the line of any fault.
func DecodeTOML(text string, target any) error {
	// Decoding into a struct skips unknown tables, faults and all.
	var whole any
	err := toml.Unmarshal([]byte(text), &whole)
	if err == nil {
		err = toml.Unmarshal([]byte(text), target)
	}
	if err == nil {
		return nil
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		return &SyntaxError{line, reason}
	}
	// A repeated key comes with no position: it is the first statement that spoils the text.
	for _, s := range statements(text) {
		var prefix any
		if toml.Unmarshal([]byte(text[:s.to]), &prefix) != nil {
			return errorAt(text, s.from, "%s", reason)
		}
	}
	return err
}

// SetTOML gives a table the keys of the struct values and drops the keys in owned that
// values lacks. The table's other keys stay. text must be valid.
func SetTOML(text string, table []string, owned []string, values any) (string, error) {
	var lines strings.Builder
	if err := toml.NewEncoder(&lines).SetTablesInline(true).Encode(values); err != nil {
		return "", err
	}
	all := statements(text)
	header := slices.IndexFunc(all, func(s statement) bool { return s.header && slices.Equal(s.key, table) })
	var edited string
	if header < 0 {
		edited = appendParagraph(text, "["+strings.Join(table, ".")+"]\n"+lines.String())
	} else {
		edited = text
		for i, s := range slices.Backward(all) {
			switch {
			case i == header:
				edited = trimNewline(edited[:s.to]) + MatchNewlines("\n"+lines.String(), text) + edited[s.to:]
			case s.under(table) && len(s.key) > len(table) && slices.Contains(owned, s.key[len(table)]):
				edited = edited[:s.from] + s.comment + edited[s.to:]
			}
		}
	}

	if DecodeTOML(edited, &struct{}{}) != nil {
		return "", notAsHeader(text, all, table)
	}
	return edited, nil
}

// DeleteTOML removes a table with all that is under it. Comments on lines of their own stay.
func DeleteTOML(text string, table []string) string {
	var runs []statement
	for _, s := range statements(text) {
		switch n := len(runs); {
		case !s.under(table):
		case n > 0 && strings.TrimSpace(text[runs[n-1].to:s.from]) == "":
			runs[n-1].to = s.to
		default:
			runs = append(runs, s)
		}
	}
	for _, run := range slices.Backward(runs) {
		text = cutParagraph(text, run.from, run.to)
	}
	return text
}

func notAsHeader(text string, all []statement, table []string) error {
	offset := 0
	if i := slices.IndexFunc(all, func(s statement) bool {
		return !s.header && (s.under(table) || statement{key: table}.under(s.key))
	}); i >= 0 {
		offset = all[i].from
	}
	return errorAt(text, offset, "this form leaves no place for a [%s] table; write each server under a header of its own", strings.Join(table, "."))
}

// statement is a table header or a key with its value, as whole lines.
type statement struct {
	key      []string // from the root
	header   bool
	from, to int
	comment  string // the comment that ends its last line, with the line end
}

func (s statement) under(table []string) bool {
	return len(s.key) >= len(table) && slices.Equal(s.key[:len(table)], table)
}

func statements(text string) []statement {
	var all []statement
	var table []string
	open := false
	// The parser gives no end offsets, so a statement runs to the last text before the next one.
	closeAt := func(offset int) {
		if open {
			end := len(strings.TrimRight(text[:offset], " \t\r\n"))
			all[len(all)-1].to, open = lineEnd(text, end), false
		}
	}

	p := unstable.Parser{KeepComments: true}
	p.Reset([]byte(text))
	for p.NextExpression() {
		node := p.Expression()
		if node.Kind == unstable.Comment {
			closeAt(int(node.Raw.Offset))
			continue
		}
		s := statement{header: node.Kind != unstable.KeyValue}
		for keys := node.Key(); keys.Next(); {
			s.key = append(s.key, string(keys.Node().Data))
			s.from = strings.LastIndex(text[:keys.Node().Raw.Offset], "\n") + 1
		}
		if s.header {
			table = s.key
		} else {
			s.key = slices.Concat(table, s.key)
		}
		if c := node.Next(); c != nil && c.Kind == unstable.Comment {
			s.comment = text[c.Raw.Offset:lineEnd(text, int(c.Raw.Offset))]
		}
		closeAt(s.from)
		all, open = append(all, s), true
	}
	closeAt(len(text))
	return all
}

func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
