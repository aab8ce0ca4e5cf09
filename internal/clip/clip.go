// Package clip shortens texts to a budget of bytes, sharing it fairly among them.
package clip

import (
	"slices"
	"unicode/utf8"
)

const ellipsis = "…"

// Text returns s if it fits in n bytes, and otherwise as many whole characters as fit before an ellipsis.
func Text(s string, n int) string {
	if len(s) <= n {
		return s
	}
	if n -= len(ellipsis); n <= 0 {
		return ""
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + ellipsis
}

// List returns the items that fit in n bytes, the last of them perhaps clipped.
func List(items []string, n int) []string {
	for i, item := range items {
		if len(item) > n {
			if item = Text(item, n); item != "" {
				return append(slices.Clip(items[:i]), item)
			}
			return items[:i]
		}
		n -= len(item)
	}
	return items
}

// Size is the total length of the texts.
func Size(texts ...string) int {
	total := 0
	for _, s := range texts {
		total += len(s)
	}
	return total
}

// Share returns the largest cap on each size that keeps their total within budget. Short texts thus stay whole.
func Share(sizes []int, budget int) int {
	left := max(budget, 0)
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if even := left / (len(sizes) - i); size > even {
			return even
		}
		left -= size
	}
	return max(budget, 0)
}
