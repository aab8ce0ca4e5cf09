package usage

import (
	"regexp"
	"strings"
)

// A task id may hold colons and spaces, so only the end of the text can end it for sure.
var (
	wholeTicket   = regexp.MustCompile(`^elis:(p\d{15}):.{1,128}:\d+$`)
	leadingTicket = regexp.MustCompile(`^(elis:p\d{15}:.{1,128}?:\d+)(?:$|[^\w:])`)
	ticketLabel   = regexp.MustCompile(`^\W*(?i:(?:(?:your|the|elis|task) )*(?:ticket|marker)(?: is)?\W+)?elis:p`)
)

// planOf returns a ticket's plan id, or "" for anything that is not a ticket.
func planOf(ticket string) string {
	if m := wholeTicket.FindStringSubmatch(ticket); m != nil {
		return m[1]
	}
	return ""
}

// assignedIn returns the ticket that a prompt assigns: the first that starts a line, with
// at most a label before it. One in the middle of a sentence is only being talked about.
func assignedIn(prompt string) string {
	for line := range strings.Lines(prompt) {
		label := ticketLabel.FindString(line)
		if label == "" {
			continue
		}
		rest := strings.TrimRight(line[len(label)-len("elis:p"):], " \t\r\n`'\"*.")
		if planOf(rest) != "" && strings.Count(rest, "elis:p") == 1 {
			return rest
		}
		if m := leadingTicket.FindStringSubmatch(rest); m != nil {
			return m[1]
		}
	}
	return ""
}
