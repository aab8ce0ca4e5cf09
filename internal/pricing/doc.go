// Package pricing owns the price catalog and the arithmetic of savings.
//
// It has no I/O and no clock: callers pass files as bytes and say what day it is.
// Money is integer micro-dollars.
package pricing
