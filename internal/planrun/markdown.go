package planrun

import (
	"strings"
	"unicode"
)

// EscapeMarkdown keeps users' text as text in Temporal Web, which renders summaries and details.
func EscapeMarkdown(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case unicode.IsControl(r):
			r = ' '
		case strings.ContainsRune("\\`*_{}[]()<>#+!|~&:@$", r):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
