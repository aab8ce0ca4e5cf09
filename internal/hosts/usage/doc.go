// Package usage is the hook that measures executors. It reads a host's own record of
// its subagents, bills each model request to the ticket that was being worked on, and
// posts the model names and token counts. No prompt, code or path leaves the machine.
package usage
