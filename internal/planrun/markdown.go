package planrun

import (
	"strings"
	"unicode"
)

// EscapeMarkdown keeps users' text as text in Temporal Web, which renders summaries and details.
func EscapeMarkdown(s string) string {
	if !strings.ContainsFunc(s, isSpecial) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case unicode.IsControl(r):
			r = ' '
		case isSpecial(r):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func isSpecial(r rune) bool {
	isWord := r == ' ' || r >= 'a' && r <= 'z'
	return !isWord && (unicode.IsControl(r) || strings.ContainsRune("\\`*_{}[]()<>#+!|~&:@$", r))
}
