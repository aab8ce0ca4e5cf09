// Package hosts tests Elis with the real Claude Code, Codex, Gemini CLI and Copilot CLI.
// Each runs with an empty environment, a dummy key and a scripted model, in a network
// namespace that has only loopback. The tests are behind the build tag "hosts";
// `make test-hosts` installs what they need and runs them.
package hosts
