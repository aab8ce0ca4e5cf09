// Package outbound fetches addresses that strangers choose, and reaches only the
// public internet in doing so. It imports only the standard library.
package outbound
