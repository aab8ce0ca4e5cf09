package localstack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// createCluster builds the cluster beside its place and moves it in when it is
// whole, so an interruption leaves only a draft that the next attempt discards.
func (pg *postgres) createCluster(ctx context.Context, lease *os.File, out *logFile) error {
	path := pg.cluster + ".new"
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	draft, err := pg.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = draft.Close() }()

	initdb := pg.command(lease, draft, out, "initdb",
		"--username", superuser,
		// The only way in is a socket in a private directory.
		"--auth-local=trust", "--auth-host=reject",
		// The builtin provider sorts the same on every machine and C library.
		"--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8",
		"--no-instructions",
	)
	if err := run(ctx, initdb); err != nil {
		return fmt.Errorf("initdb: %w", err)
	}

	create := pg.command(lease, draft, out, "postgres", "--single", "-c", "exit_on_error=on", "postgres")
	create.Stdin = strings.NewReader("CREATE DATABASE " + databaseName + "\n")
	if err := run(ctx, create); err != nil {
		return fmt.Errorf("create the database: %w", err)
	}

	if err := os.Rename(path, pg.cluster); err != nil {
		return err
	}
	return syncDir(filepath.Dir(pg.cluster))
}
