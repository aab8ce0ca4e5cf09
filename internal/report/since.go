package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	ageSyntax = regexp.MustCompile(`^(\d{1,5}) ?(h|hours?|d|days?|w|weeks?)( ago)?$`)
	ageUnits  = map[byte]time.Duration{'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
)

// ParseSince reads an age, a day in UTC or a full time. Empty means from the beginning.
func ParseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	if m := ageSyntax.FindStringSubmatch(strings.ToLower(text)); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		return time.Unix(now.Unix()-n*int64(ageUnits[m[2][0]].Seconds()), 0).UTC(), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime} {
		if t, err := time.Parse(layout, strings.ReplaceAll(text, "/", "-")); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("--since is %q; give an age such as 12h, 7d or 4w, or a day as YYYY-MM-DD", text)
}
