package clip

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/elis-mcp/elis/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestClippedTextsFitTheirBudgetAndStayValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts, budget := rapid.SliceOfN(rapid.String(), 1, 6).Draw(t, "texts"), rapid.IntRange(0, 80).Draw(t, "budget")
		var sizes []int
		for _, s := range texts {
			sizes = append(sizes, len(s))
		}
		total := 0
		for _, s := range texts {
			clipped := Text(s, Share(sizes, budget))
			require.True(t, utf8.ValidString(clipped) && strings.HasPrefix(s, strings.TrimSuffix(clipped, ellipsis)))
			require.True(t, Size(texts...) > budget || clipped == s, "a text was clipped though all of them fit")
			total += len(clipped)
		}
		require.LessOrEqual(t, total, budget)
		require.LessOrEqual(t, Size(List(texts, budget)...), budget)
	})
}
