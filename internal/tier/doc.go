// Package tier is the policy that gives each task its ladder: the first model
// tier to try and each escalation after it, ending at frontier.
//
// It is pure: no I/O, no clock and no Temporal. It imports only pricing's types.
package tier
