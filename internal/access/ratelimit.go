package access

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limiter bounds each caller's calls a minute on this replica.
type Limiter struct {
	perMinute int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

// NewLimiter returns a limiter that allows a minute's calls at once. Zero turns it off.
func NewLimiter(perMinute int) *Limiter {
	return &Limiter{perMinute: perMinute, buckets: map[string]*rate.Limiter{}}
}

// Take counts calls against a subject. If they are too many it counts none, and returns how long to wait.
func (l *Limiter) Take(subject string, calls int, now time.Time) time.Duration {
	if l.perMinute == 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > time.Minute {
		// A full bucket is the same as none.
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(l.perMinute) })
		l.swept = now
	}
	bucket := l.buckets[subject]
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		l.buckets[subject] = bucket
	}
	reservation := bucket.ReserveN(now, calls)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return min(wait, time.Minute)
}
