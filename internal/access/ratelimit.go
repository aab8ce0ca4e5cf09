package access

import (
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/elis-mcp/elis/internal/fault"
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

// Limited is the detail of a rate_limited refusal.
type Limited struct {
	RetryAfter int `json:"retry_after"`
}

// Check counts calls against a subject, and refuses them if they are too many.
func (l *Limiter) Check(subject string, calls int) error {
	wait := l.Take(subject, calls, time.Now())
	if wait == 0 {
		return nil
	}
	seconds := int(math.Ceil(wait.Seconds()))
	refusal := fault.New(fault.RateLimited, "too many calls; retry_after is %d seconds, so wait that long before the next one", seconds)
	refusal.Detail = Limited{seconds}
	return refusal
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
