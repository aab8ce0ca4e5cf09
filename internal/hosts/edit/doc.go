// Package edit changes files that belong to someone else. It sets and removes single
// entries in JSON, TOML and Markdown while every other byte stays as it was, stages
// the results so that they can be shown as a diff, and writes them atomically.
// It knows nothing about any host.
package edit
