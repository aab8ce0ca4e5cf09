// Package planrun is the contract between the plan workflow and its callers:
// names, payloads and the Temporal client. Callers start workflows by name
// through it, and never import their code.
//
// No payload here holds users' text, beyond ids and short scrubbed titles.
package planrun
