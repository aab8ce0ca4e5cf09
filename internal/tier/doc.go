// Package tier is the policy that gives each task its ladder: the first model
// tier to try and each escalation after it, ending at frontier.
//
// It starts from priors and learns from a workspace's recent attempts how often
// each model solves a task, and what it costs beside the frontier. The same
// knowledge calibrates the baseline that savings are measured against.
//
// It is pure: no I/O, no clock, no Temporal, and its luck is passed in. Of Elis it
// imports only pricing's types.
package tier
