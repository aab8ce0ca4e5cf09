// Package ledger owns fees and the double-entry, append-only record of them.
//
// Entries are keyed by plan id, or by charge id for a collection, so that a retried
// activity or a reset workflow moves no money twice. Callers of a Book hold the
// plan's row lock in the transaction that they pass.
package ledger
