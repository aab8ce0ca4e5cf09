package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/elis-mcp/elis/internal/clip"
	"github.com/elis-mcp/elis/internal/pricing"
)

const cellBytes = 60

// table aligns the tab-separated lines that write prints.
func table(write func(w io.Writer)) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	write(w)
	_ = w.Flush() // a Builder cannot fail
	return out.String()
}

// plain keeps users' text on one line and from steering the terminal.
func plain(text string) string {
	return clip.Text(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " "), cellBytes)
}

func usd(amount float64) pricing.Micros { return pricing.FromUSD(amount) }

func (s Savings) String() string {
	if s.Rows[0].Nano+s.Rows[0].Small+s.Rows[0].Frontier == 0 {
		return "No plan has settled in this period.\n"
	}
	return table(func(w io.Writer) {
		fmt.Fprintln(w, "\t\tTASKS\tSOLVED\tNANO/SMALL/FRONTIER\tMEASURED SPEND\tNET SAVING\tREPORTED SPEND\tNET SAVING\tUNPRICED")
		for i, r := range s.Rows {
			by := r.By
			if i > 0 && by == s.Rows[i-1].By {
				by = ""
			}
			fmt.Fprintf(w, "%s\t%s\t%d\t%.0f%%\t%d/%d/%d\t%s\t%s\t%s\t%s\t%d\n", by, plain(r.Key), r.Tasks, 100*r.SolveRate, r.Nano, r.Small, r.Frontier,
				usd(r.MeasuredSpendUSD), usd(r.MeasuredSavedUSD), usd(r.ReportedSpendUSD), usd(r.ReportedSavedUSD), r.Unpriced)
		}
	})
}

// WriteCSV writes the rows under the names that they have in JSON.
func (s Savings) WriteCSV(w io.Writer) error {
	records := [][]string{{
		"by", "key", "tasks", "solved", "solve_rate", "nano", "small", "frontier", "unpriced_attempts",
		"measured_spend_usd", "measured_net_saving_usd", "reported_spend_usd", "reported_net_saving_usd",
	}}
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	decimal := func(x float64) string { return strconv.FormatFloat(x, 'f', 6, 64) }
	for _, r := range s.Rows {
		records = append(records, []string{
			r.By, inert(r.Key), whole(r.Tasks), whole(r.Solved), decimal(r.SolveRate), whole(r.Nano), whole(r.Small), whole(r.Frontier), whole(r.Unpriced),
			decimal(r.MeasuredSpendUSD), decimal(r.MeasuredSavedUSD), decimal(r.ReportedSpendUSD), decimal(r.ReportedSavedUSD),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

// inert keeps a spreadsheet from running a name as a formula.
func inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
