package edit

import (
	"fmt"
	"strings"
)

// SyntaxError is a file that cannot be edited until a person repairs it.
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

func errorAt(text string, offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{1 + strings.Count(text[:min(offset, len(text))], "\n"), fmt.Sprintf(format, args...)}
}

// newlineOf is the line end that new lines in text should have.
func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// MatchNewlines gives text, which has Unix line ends, those of model.
func MatchNewlines(text, model string) string {
	return strings.ReplaceAll(text, "\n", newlineOf(model))
}

// appendParagraph adds paragraph after an empty line. A text that had no final
// line end still has none, which lets cutParagraph restore it exactly.
func appendParagraph(text, paragraph string) string {
	nl := newlineOf(text)
	paragraph = MatchNewlines(paragraph, text)
	switch {
	case text == "":
		return paragraph
	case strings.HasSuffix(text, "\n"):
		return text + nl + paragraph
	}
	return text + nl + nl + strings.TrimSuffix(paragraph, nl)
}

// cutParagraph removes the whole lines text[from:to], and the empty line above them.
func cutParagraph(text string, from, to int) string {
	head, tail := text[:from], text[to:]
	if shorter := trimNewline(head); strings.HasSuffix(shorter, "\n") && (tail == "" || tail[0] == '\n' || tail[0] == '\r') {
		head = shorter
	}
	if !strings.HasSuffix(text[:to], "\n") {
		head = trimNewline(head)
	}
	return head + tail
}

func trimNewline(text string) string {
	if shorter, ok := strings.CutSuffix(text, "\r\n"); ok {
		return shorter
	}
	return strings.TrimSuffix(text, "\n")
}
