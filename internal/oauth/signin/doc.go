// Package signin is the command line's side of OAuth: it has a person consent in
// a browser, receives the code on loopback (RFC 8252), and ends with a usage key.
package signin
