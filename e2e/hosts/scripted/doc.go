// Package scripted is a model API on loopback that follows the /elis command and the
// executor's instructions, so that real hosts can run a plan offline. It speaks the
// Anthropic, OpenAI Responses, OpenAI Chat Completions and Gemini streaming formats,
// bills every request differently, and remembers what it billed to which ticket.
package scripted
