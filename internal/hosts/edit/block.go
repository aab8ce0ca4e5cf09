package edit

import "strings"

// Block is a run of lines between two marker lines in a text that is otherwise the user's.
type Block struct{ Begin, End string }

// Find returns the block with its markers, or "" if text has none.
func (b Block) Find(text string) (string, error) {
	from, to, err := b.locate(text)
	return text[from:to], err
}

// Set replaces the block with content, which includes the markers, or appends it.
func (b Block) Set(text, content string) (string, error) {
	from, to, err := b.locate(text)
	switch {
	case err != nil:
		return "", err
	case from == to:
		return appendParagraph(text, content), nil
	case !strings.HasSuffix(text[:to], "\n"):
		content = trimNewline(content)
	}
	return text[:from] + MatchNewlines(content, text) + text[to:], nil
}

// Remove takes the block out.
func (b Block) Remove(text string) (string, error) {
	from, to, err := b.locate(text)
	if err != nil || from == to {
		return text, err
	}
	return cutParagraph(text, from, to), nil
}

// locate refuses unpaired markers: a guess at where the block ends could swallow the user's text.
func (b Block) locate(text string) (from, to int, err error) {
	open, offset := false, 0
	for line := range strings.Lines(text) {
		switch marker := strings.TrimSpace(line); {
		case marker == b.Begin && (open || to > 0):
			return 0, 0, errorAt(text, offset, "a second %s; keep one block", b.Begin)
		case marker == b.Begin:
			open, from = true, offset
		case marker == b.End && !open:
			return 0, 0, errorAt(text, offset, "%s has no %s above it", b.End, b.Begin)
		case marker == b.End:
			open, to = false, offset+len(line)
		}
		offset += len(line)
	}
	if open {
		return 0, 0, errorAt(text, from, "%s has no %s below it", b.Begin, b.End)
	}
	return from, to, nil
}
