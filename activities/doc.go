// Package activities is what workflows do to the world. Each activity is thin,
// and idempotent because Temporal may run it many times.
package activities
