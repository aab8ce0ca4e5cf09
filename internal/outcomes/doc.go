// Package outcomes keeps the attempts of settled plans. The tier policy learns
// from the latest of them, and reports sum them. They are the only record, so
// a correction to an attempt reaches both.
package outcomes
