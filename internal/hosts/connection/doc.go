// Package connection is the record, in the user's config directory, of which host
// in which project talks to which server, and with which keys. `elis connect` writes
// it; the hook and `elis doctor` read it.
package connection
