package tier

import "math"

// sizes is how many times their prior tokens tasks really cost on the frontier: all of them, and by class.
type sizes struct {
	all     mean
	byClass map[class]mean
}

// sizes puts every model's costs in frontier tokens, which cost price.
func (c costs) sizes(relative map[Tier]float64, price float64) sizes {
	s := sizes{byClass: map[class]mean{}}
	for _, at := range All {
		for _, in := range c.strata {
			if m := c.average[at][in]; m.weight > 0 && relative[at] > 0 {
				times := m.value() / relative[at] / (in.tokens() * price)
				s.all, s.byClass[in.class] = s.all.plus(times, m.weight), s.byClass[in.class].plus(times, m.weight)
			}
		}
	}
	return s
}

// tokens is what one frontier attempt at a task of the class is expected to use.
func (s sizes) tokens(c class) float64 {
	if s.all.weight == 0 {
		return c.tokens()
	}
	// The prior may be out by orders of magnitude, so it fades in the exponent.
	usual := math.Pow(s.all.value(), s.all.weight/(s.all.weight+1))
	return max(c.tokens()*s.byClass[c].shrunk(usual, classPriorWorth/2), 1)
}
