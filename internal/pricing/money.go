package pricing

import (
	"fmt"
	"math"
)

// Micros is an amount of money in millionths of a US dollar.
type Micros int64

// FromUSD rounds dollars to the nearest micro-dollar.
func FromUSD(usd float64) Micros { return Micros(math.Round(usd * 1e6)) }

// USD is the amount in dollars, for the wire.
func (m Micros) USD() float64 { return float64(m) / 1e6 }

// Share is a fraction of the amount, rounded down, and never below zero.
func (m Micros) Share(fraction float64) Micros {
	// The epsilon keeps 0.29 of 100 from rounding down to 28.
	return Micros(float64(max(m, 0))*fraction + 1e-6)
}

// String shows cents, or more digits for an amount that cents would hide.
func (m Micros) String() string {
	switch {
	case m < 0:
		return "-" + (-m).String()
	case m > 0 && m < 10_000:
		return fmt.Sprintf("$%.4f", m.USD())
	}
	return fmt.Sprintf("$%.2f", m.USD())
}
