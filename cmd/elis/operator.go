package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/access"
	"github.com/elis-mcp/elis/internal/config"
	"github.com/elis-mcp/elis/internal/instance"
	"github.com/elis-mcp/elis/internal/postgres"
)

// operator is a command's way into the server's database.
type operator struct {
	config config.Config
	db     *postgres.DB
	access *access.Store
}

// openOperator uses ELIS_DATABASE_URL, or else the database of the data directory's running server.
func openOperator(ctx context.Context) (*operator, error) {
	cfg, err := config.Load()
	if err != nil {
		return nil, err
	}
	server, err := instance.Find(cfg.DataDir)
	if cfg.DatabaseURL == "" && err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, cmp.Or(cfg.DatabaseURL, server.DatabaseURL))
	if err != nil && cfg.DatabaseURL == "" {
		return nil, fmt.Errorf("the server for %s is not running; start it with `elis serve`: %w", cfg.DataDir, err)
	}
	if err != nil {
		return nil, fmt.Errorf("ELIS_DATABASE_URL: %w", err)
	}
	return &operator{config: cfg, db: db, access: access.NewStore(db)}, nil
}

// asOperator makes a cobra RunE of a function that needs the database.
func asOperator(run func(cmd *cobra.Command, args []string, op *operator) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		op, err := openOperator(cmd.Context())
		if err != nil {
			return err
		}
		defer op.db.Close()
		return run(cmd, args, op)
	}
}

// group returns a command that only holds others, and fails on a name that is not one of them.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.PersistentFlags().Bool("json", false, "print JSON")
	cmd.AddCommand(commands...)
	return cmd
}

// output prints the value as JSON under --json, and otherwise the text.
func output(cmd *cobra.Command, value any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
