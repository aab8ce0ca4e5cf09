// Package settlement closes a plan's books: it reserves the fee when a plan
// begins, and at its end works out the saving, charges once, and words the answer.
package settlement
