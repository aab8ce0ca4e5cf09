package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2027, 1, 15, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"14d", " 14 Days ago", "2w", "336h", "2027-01-01", "2027/01/01", "2027-01-01T01:00:00+01:00"} {
		got, err := ParseSince(text, now)
		require.NoError(t, err, text)
		require.Equal(t, now.AddDate(0, 0, -14), got, text)
	}
	for _, ambiguous := range []string{"01/02/2027", "3m", "14"} {
		_, err := ParseSince(ambiguous, now)
		require.ErrorContains(t, err, "YYYY-MM-DD")
	}
}
