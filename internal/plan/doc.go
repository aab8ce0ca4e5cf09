// Package plan is the state machine of one task graph: a Call goes in, and the
// next Plan and a Reply come out.
//
// It is pure: no I/O, no clock and no Temporal. It holds structure only, and
// knows users' text by its Hash. A Plan is rebuilt by replaying its calls and is
// stored as JSON, so a change to a rule or a field name must keep the recorded
// histories in workflows/testdata replaying to the same replies.
package plan
