// Package harness builds the real elis binary and runs it as a child process,
// for the end-to-end tests and the benchmarks.
package harness
