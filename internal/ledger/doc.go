// Package ledger owns fees and the double-entry, append-only record of them.
//
// Entries are keyed by plan id, so that a retried activity or a reset workflow
// moves no money twice. Callers hold the plan's row lock in the transaction that they pass.
package ledger
