package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Tokens are one request's counts. Input excludes both cache counts; Output includes reasoning.
type Tokens struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
}

// reasoningTokens is the part of each request's output that is reported as reasoning.
const reasoningTokens = 7

func (t Tokens) prompt() int { return t.Input + t.CacheRead + t.CacheWrite }

// Request is one request that an executor made.
type Request struct {
	Ticket string
	Model  string
	Tokens Tokens
}

// Log is what the model has seen.
type Log struct {
	Requests []Request
	// Spawned holds the ready tasks for which the main session started an executor.
	Spawned []ReadyTask
	// Overlapped is set once two executors had a request open at the same time.
	Overlapped bool
	// Finish is finish_elis_plan's reply, as the host showed it to the model.
	Finish json.RawMessage
	// Faults lists everything that the script did not expect.
	Faults []string
}

// Model is an http.Handler for one run of one host.
type Model struct {
	// Goal, Context and Tasks are the plan that the main session submits.
	Goal, Context string
	Tasks         []Task
	// Relay makes executors act as if they had no Elis tools.
	Relay bool
	// BeforeSubmit, if set, runs between the first two Elis calls.
	BeforeSubmit func()

	mu      sync.Mutex
	log     Log
	count   int
	arrived int
	overlap chan struct{}

	// Only the main session, which makes one request at a time, touches these.
	wave     []ReadyTask
	fetching bool
}

// dialect is one vendor's wire format together with the tool names of the host that speaks it.
type dialect interface {
	read(r *http.Request, body []byte) (conversation, error)
	write(w io.Writer, r reply)
	// billsCacheWrites is false where the API has no such count.
	billsCacheWrites() bool
}

func dialectOf(path string) dialect {
	switch {
	case path == "/v1/messages":
		return anthropic{}
	case path == "/v1/responses":
		return responses{}
	case path == "/v1/chat/completions":
		return chat{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini{}
	}
	return nil
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d := dialectOf(r.URL.Path)
	if d == nil {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c, err := d.read(r, body)
	if err != nil {
		m.fault("unreadable request: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	d.write(w, m.answer(c, d.billsCacheWrites()))
}

func (m *Model) answer(c conversation, cacheWrites bool) reply {
	var r reply
	var ticket string
	if c.isExecutor() {
		ticket, r = m.execute(c)
	} else {
		r = m.lead(c)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.count++
	n := m.count
	r.serial, r.model, r.executor = n, c.model, c.isExecutor()
	r.tokens = Tokens{Input: 1000 + 37*n, Output: 100 + 11*n, CacheRead: 4000 + 101*n}
	if cacheWrites {
		r.tokens.CacheWrite = 300 + 13*n
	}
	for i := range r.calls {
		r.calls[i].id = fmt.Sprintf("%s_%d_%d", r.calls[i].action, n, i)
	}
	if r.executor {
		m.log.Requests = append(m.log.Requests, Request{ticket, c.model, r.tokens})
	}
	return r
}

// meet holds the first executor's first request until a second executor makes its own.
func (m *Model) meet() {
	m.mu.Lock()
	m.arrived++
	switch m.arrived {
	case 1:
		m.overlap = make(chan struct{})
		m.mu.Unlock()
		select {
		case <-m.overlap:
			m.note(func(l *Log) { l.Overlapped = true })
		case <-time.After(20 * time.Second):
		}
		return
	case 2:
		close(m.overlap)
	}
	m.mu.Unlock()
}

// Log returns what the model has seen so far.
func (m *Model) Log() Log {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.log
	l.Requests, l.Spawned, l.Faults = slices.Clone(l.Requests), slices.Clone(l.Spawned), slices.Clone(l.Faults)
	return l
}

func (m *Model) note(change func(*Log)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.log)
}

// fault records a surprise and ends the session that met it.
func (m *Model) fault(format string, args ...any) reply {
	text := fmt.Sprintf(format, args...)
	m.note(func(l *Log) { l.Faults = append(l.Faults, text) })
	return reply{text: "FAULT: " + text}
}
