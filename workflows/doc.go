// Package workflows holds Elis's Temporal workflows. They are thin and
// deterministic: rules live in pure packages, and I/O in activities.
//
// The histories in testdata must keep replaying, because plans in flight do.
package workflows
