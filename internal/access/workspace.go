package access

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

// Workspace is the only kind of tenant.
type Workspace struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	// Sample marks made-up work, which reaches neither the ledger nor learning.
	Sample bool `json:"sample,omitempty"`
}

// The workspaces that Elis makes for itself.
const (
	sampleName    = "elis-demo"
	anonymousName = "elis-anonymous"
)

// printable reports whether a name has at most this many characters, and none that is hidden.
func printable(name string, most int) bool {
	return utf8.RuneCountInString(name) <= most && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
}

func isWorkspaceName(name string) bool { return name != "" && printable(name, 100) }

// CreateWorkspace adds a workspace. Names are unique whatever their letter case.
func (s *Store) CreateWorkspace(ctx context.Context, name string) (Workspace, error) {
	name = strings.TrimSpace(name)
	switch {
	case !isWorkspaceName(name):
		return Workspace{}, fault.New(fault.InvalidArguments, "a workspace name is 1 to 100 printable characters")
	case strings.EqualFold(name, sampleName):
		return Workspace{}, fault.New(fault.InvalidArguments, "the name %s is kept for elis demo", sampleName)
	case strings.EqualFold(name, anonymousName):
		return Workspace{}, fault.New(fault.InvalidArguments, "the name %s is kept for anonymous plans", anonymousName)
	}
	return s.insertWorkspace(ctx, Workspace{ID: uuid.New(), Name: name})
}

// SampleWorkspace returns the workspace in which the demo runs, creating it if need be.
func (s *Store) SampleWorkspace(ctx context.Context) (Workspace, error) {
	return s.ensureWorkspace(ctx, sampleName, true)
}

// AnonymousWorkspace returns the workspace that holds anonymous plans, creating it if need be.
func (s *Store) AnonymousWorkspace(ctx context.Context) (Workspace, error) {
	return s.ensureWorkspace(ctx, anonymousName, false)
}

func (s *Store) ensureWorkspace(ctx context.Context, name string, sample bool) (Workspace, error) {
	w, err := s.insertWorkspace(ctx, Workspace{ID: uuid.New(), Name: name, Sample: sample})
	if fault.Is(err, fault.Conflict) {
		return s.Workspace(ctx, name)
	}
	return w, err
}

func (s *Store) insertWorkspace(ctx context.Context, w Workspace) (Workspace, error) {
	err := s.db.Batch(ctx, w.ID, w.queueInsert)
	if postgres.IsUniqueViolation(err) {
		return Workspace{}, fault.New(fault.Conflict, "workspace %q already exists", w.Name)
	}
	return w, err
}

func (w Workspace) queueInsert(b *pgx.Batch) {
	b.Queue("INSERT INTO workspaces (id, name, sample) VALUES ($1, $2, $3)", w.ID, w.Name, w.Sample)
}

// Workspaces lists every workspace, for operators.
func (s *Store) Workspaces(ctx context.Context) ([]Workspace, error) {
	return postgres.Rows[Workspace](ctx, s.db, postgres.NoTenant, "SELECT * FROM all_workspaces() ORDER BY name")
}

// Workspace finds a workspace by its name or its id, for operators.
func (s *Store) Workspace(ctx context.Context, name string) (Workspace, error) {
	found, err := postgres.Rows[Workspace](ctx, s.db, postgres.NoTenant,
		"SELECT * FROM all_workspaces() WHERE lower($1) IN (lower(name), id::text)", strings.TrimSpace(name))
	if err != nil {
		return Workspace{}, err
	}
	if len(found) == 0 {
		return Workspace{}, fault.New(fault.NotFound, "there is no workspace %q; see `elis workspace list`, or make it with `elis workspace create`", name)
	}
	return found[0], nil
}
