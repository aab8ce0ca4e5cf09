// Package hosts owns what Elis knows about coding hosts: their names and mounts,
// the rule, executor and command that teach each one the plan loop, and the
// dry-run manifest that lists those files. It does no I/O and imports only
// internal/fault, because the server links it.
//
// The sub-packages run on the developer's machine.
package hosts
