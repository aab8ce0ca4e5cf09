package settlement

import (
	"fmt"
	"strings"

	"github.com/elis-mcp/elis/internal/planrun"
	"github.com/elis-mcp/elis/internal/pricing"
)

// ReportCard is the answer's figures in words, for the host to print as they are.
type ReportCard struct {
	// Lead says which line comes first: usage_extension or savings.
	Lead  string   `json:"lead"`
	Lines []string `json:"lines"`
}

func reportCard(terms planrun.Terms, ext UsageExtension, t tally, fee pricing.Micros) ReportCard {
	card := ReportCard{Lead: "usage_extension", Lines: []string{extensionLine(ext), savingsLine(t, fee)}}
	if terms.HostBilling == "api" {
		card.Lead, card.Lines[0], card.Lines[1] = "savings", card.Lines[1], card.Lines[0]
	}
	if t.priced && t.saved() < 0 {
		card.Lines = append(card.Lines, fmt.Sprintf("No saving: this run cost %s more than one frontier attempt at each task.", -t.saved()))
	}
	if len(t.unknownModels) > 0 {
		card.Lines = append(card.Lines, "Unpriced, so no credit: "+strings.Join(t.unknownModels, ", ")+".")
	}
	if terms.Sample {
		card.Lines = append(card.Lines, "This usage is sample data: no model ran and nothing was charged or learned.")
	}
	return card
}

func extensionLine(ext UsageExtension) string {
	switch {
	case ext.Percent == nil:
		return "Usage extension (estimate): not available (this plan carried no token estimate)."
	case *ext.Percent == 0:
		return "Usage extension (estimate): none expected."
	}
	return fmt.Sprintf("Usage extension (estimate): +%d%% more work per usage window (~%d extra minutes at this run's pace).", *ext.Percent, ext.ExtraMinutes)
}

func savingsLine(t tally, fee pricing.Micros) string {
	if !t.priced {
		return fmt.Sprintf("Savings: not measured, as no task reported usage that could be priced (Elis fee %s).", fee)
	}
	return fmt.Sprintf("Savings: %s measured (Elis fee %s).", t.saved(), fee)
}
