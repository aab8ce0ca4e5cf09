package edit

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A diff ends up in terminals and in agents' transcripts, and its context lines
// hold other servers' credentials as well as ours.
var secretValue = regexp.MustCompile(`(?i)((?:key|token|secret|password|authorization)[\w-]*["']?\s*[:=]\s*["'](?:Bearer )?)[^"'\n]+`)

// Diff is the change as a unified diff, with the values of secret-looking keys hidden.
func (f *File) Diff() string {
	from, to := f.Path, f.Path
	if !f.exists {
		from = "/dev/null"
	}
	if f.deleted() {
		to = "/dev/null"
	}
	diff := udiff.Unified(from, to, f.original, f.Text)
	return secretValue.ReplaceAllString(strings.ReplaceAll(diff, "\r\n", "\n"), "${1}********")
}
