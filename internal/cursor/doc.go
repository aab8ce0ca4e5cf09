// Package cursor is the plan calls: start, submit, get_next and finish.
//
// Each checks the caller and the sizes, stores the call's text in Postgres, sends
// its structure to the plan's workflow, and fills the reply in with text again.
// It decides nothing about a plan: that is package plan's job.
package cursor
