package hosts

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// The lines that enclose Elis's part of a file that it shares with the user.
const (
	BlockBegin = "<!-- elis:begin -->"
	BlockEnd   = "<!-- elis:end -->"
)

// The stamp travels in the file, so an upgrade can tell an edited file from an old
// one in any clone, whoever installed it.
var stampLine = regexp.MustCompile(`(?m)^(?:<!-- |# )elis:managed ([0-9a-f]{8})(?: -->)?$`)

func stampMarkdown(text string) string { return text + "<!-- elis:managed " + digest(text) + " -->\n" }

func stampTOML(text string) string { return text + "# elis:managed " + digest(text) + "\n" }

// Unedited reports whether text is a managed file or block as some version of Elis wrote it.
func Unedited(text string) bool {
	text = strings.NewReplacer("\r\n", "\n", BlockBegin, "", BlockEnd, "").Replace(text)
	m := stampLine.FindStringSubmatchIndex(text)
	return m != nil && text[m[2]:m[3]] == digest(text[:m[0]]+text[m[1]:])
}

// digest ignores spacing, which editors and formatters change unasked.
func digest(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return hex.EncodeToString(sum[:4])
}
