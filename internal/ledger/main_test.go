package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/elis-mcp/elis/internal/localstack"
	"github.com/elis-mcp/elis/internal/postgres"
	"github.com/elis-mcp/elis/internal/seeded"
)

// db is connected in the application role.
var db *postgres.DB

func TestMain(m *testing.M) {
	seeded.Fix()
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (code int, err error) {
	dir, err := os.MkdirTemp("", "elis-ledger-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	stack, err := localstack.Start(context.Background(), localstack.Options{DataDir: filepath.Join(dir, "data"), PostgresOnly: true})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, stack.Close()) }()
	if db, err = postgres.Open(context.Background(), stack.DatabaseURL); err != nil {
		return 0, err
	}
	defer db.Close()
	return m.Run(), nil
}
