// Package setup is `elis connect` and `elis doctor`: it writes, checks and removes a
// host's MCP entry, managed files and usage hook.
//
// What a team can share goes in the project. Keys and this machine's paths go in the
// user's own config, and never in a file that git would commit.
package setup
