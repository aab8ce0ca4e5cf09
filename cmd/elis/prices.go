package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/config"
	"github.com/elis-mcp/elis/internal/pricing"
	"github.com/elis-mcp/elis/internal/report"
)

func newPricesCommand() *cobra.Command {
	update := &cobra.Command{Use: "update", Short: "Download current prices; a running server takes them up by itself", Args: cobra.NoArgs, RunE: updatePrices}
	update.Flags().String("from", pricing.UpstreamURL, "a URL or file of genai-prices data")
	return group("prices", "See and update the price catalog", update,
		&cobra.Command{Use: "list [MODEL]", Short: "List today's prices", Args: cobra.MaximumNArgs(1), RunE: listPrices})
}

func listPrices(cmd *cobra.Command, args []string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	catalog, err := cfg.Prices().Load()
	if err != nil {
		return err
	}
	prices, err := report.ListPrices(catalog, strings.Join(args, ""), time.Now())
	if err != nil {
		return err
	}
	return output(cmd, prices, prices.String())
}

func updatePrices(cmd *cobra.Command, _ []string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	path, err := cfg.Prices().Update(cmd.Context(), cmd.Flag("from").Value.String())
	if err != nil {
		return err
	}
	return output(cmd, map[string]string{"file": path}, fmt.Sprintf("Saved the prices to %s.\n", path))
}
