package hosts

import (
	"slices"

	"github.com/elis-mcp/elis/internal/fault"
)

// Component is one of the three things that setup installs in a host.
type Component string

// The components.
const (
	Rule    Component = "rule"
	Agent   Component = "agent"
	Command Component = "command"
)

// Components lists them in apply order: the command names the agent, so the agent lands first.
func Components() []Component { return []Component{Rule, Agent, Command} }

func parseComponent(name string) (Component, error) {
	if c := Component(normalize(name)); slices.Contains(Components(), c) {
		return c, nil
	}
	return "", fault.New(fault.InvalidArguments, "unknown component %.60q; use any of %s", name, join(Components()))
}

// WritePolicy says what to do with a managed file's path.
type WritePolicy string

// The write policies.
const (
	Replace        WritePolicy = "replace"
	ManagedBlock   WritePolicy = "managed_block"
	CreateIfAbsent WritePolicy = "create_if_absent"
	ManualInstall  WritePolicy = "manual_install"
)

var policyNotes = map[WritePolicy]string{
	Replace:        "Write the whole file.",
	ManagedBlock:   "Replace the lines from " + BlockBegin + " to " + BlockEnd + ", or append the content. Keep the rest of the file.",
	CreateIfAbsent: "Create the file. If it exists with other content, report the conflict and leave it.",
	ManualInstall:  "Write nothing. Show the content to the user, who may add it as a workflow.",
}
