package localstack

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
)

const (
	// logLimit is the size in bytes of each of a log's two parts.
	logLimit = 8 << 20
	// tailBytes and tailLines bound what an error quotes from a log.
	tailBytes = 4 << 10
	tailLines = 20
)

// logFile holds a program's output in two parts of bounded size: path, and
// the older path.1.
type logFile struct {
	path  string
	limit int64

	mu     sync.Mutex
	file   *os.File
	size   int64
	recent []byte
}

func openLogFile(path string, limit int64) (*logFile, error) {
	l := &logFile{path: path, limit: limit}
	if err := l.open(); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *logFile) open() (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	l.size = 0
	if info, err := l.file.Stat(); err == nil {
		l.size = info.Size()
	}
	return nil
}

// Write never fails: an error would close the program's pipe, and losing log
// lines to a full disk is better than losing the server to them.
func (l *logFile) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	l.recent = append(l.recent, p...)
	l.recent = l.recent[max(0, len(l.recent)-tailBytes):]

	if l.size+int64(len(p)) > l.limit {
		_ = l.file.Close()
		_ = os.Rename(l.path, l.path+".1")
		if l.open() != nil {
			return len(p), nil // size stays as it is, so a later write tries again
		}
	}
	n, _ := l.file.Write(p)
	l.size += int64(n)
	return len(p), nil
}

// forgetTail keeps an earlier run's output out of the next error.
func (l *logFile) forgetTail() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = nil
}

// tail returns the last lines as the end of an error message, or nothing.
func (l *logFile) tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(l.recent), ""))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	return fmt.Sprintf("\nlast lines of %s:\n  %s", l.path, strings.Join(lines, "\n  "))
}

func (l *logFile) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.file.Close(); !errors.Is(err, os.ErrInvalid) { // a failed rotation leaves no file
		return err
	}
	return nil
}
