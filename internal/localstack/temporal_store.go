package localstack

import (
	"os"
	"path/filepath"
)

const (
	temporalDatabase = "temporal.db"
	// draftMarker exists from before the database is created until a server
	// has answered from it.
	draftMarker = "incomplete"
)

// temporalStore is the directory of Temporal's database. The server creates
// its tables only if the file is absent, so a file left by an interrupted first
// start would fail every later one.
type temporalStore string

func (s temporalStore) path(name string) string { return filepath.Join(string(s), name) }

// prepare discards a database that never served, and marks a new one as a draft.
func (s temporalStore) prepare() error {
	if missing(s.path(draftMarker)) && !missing(s.path(temporalDatabase)) {
		return nil
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(s.path(draftMarker), nil, 0o600); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if err := removeIfPresent(s.path(temporalDatabase + suffix)); err != nil {
			return err
		}
	}
	return syncDir(string(s))
}

// commit must be durable before any client writes: a marker that came back
// after a loss of power would discard real data.
func (s temporalStore) commit() error {
	if err := removeIfPresent(s.path(draftMarker)); err != nil {
		return err
	}
	return syncDir(string(s))
}
