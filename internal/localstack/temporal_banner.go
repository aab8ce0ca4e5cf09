package localstack

import "bytes"

// banner is a writer that closes seen once a text has passed through it.
type banner struct {
	want    []byte // nil once seen
	pending []byte
	seen    chan struct{}
}

func newBanner(want string) *banner {
	return &banner{want: []byte(want), seen: make(chan struct{})}
}

func (b *banner) Write(p []byte) (int, error) {
	if b.want == nil {
		return len(p), nil
	}
	b.pending = append(b.pending, p...)
	if bytes.Contains(b.pending, b.want) {
		b.want = nil
		close(b.seen)
	}
	// The text may be split between two writes.
	b.pending = b.pending[max(0, len(b.pending)-len(b.want)):]
	return len(p), nil
}
