// Package throttle limits how often something may happen, for each key apart.
package throttle

import (
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"parley/internal/core/fault"
)

// Limiter counts in this process alone.
type Limiter struct {
	what      string
	perMinute int
	mutex     sync.Mutex
	buckets   *lru.Cache[string, *rate.Limiter]
}

// New allows each key perMinute events a minute, which may all come at once.
// what names the events, in the plural, for the refusal.
func New(what string, perMinute int) *Limiter {
	const mostKeys = 100_000
	buckets, _ := lru.New[string, *rate.Limiter](mostKeys) // fails only on a size below 1
	return &Limiter{what: what, perMinute: perMinute, buckets: buckets}
}

// Take counts an event, or refuses it with the seconds to wait in Extra["retryAfterSec"].
func (l *Limiter) Take(key string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	bucket, known := l.buckets.Get(key)
	if !known {
		bucket = rate.NewLimiter(rate.Every(time.Minute/time.Duration(l.perMinute)), l.perMinute)
		l.buckets.Add(key, bucket)
	}
	if bucket.Allow() {
		return nil
	}
	wait := int(math.Ceil((1 - bucket.Tokens()) / float64(bucket.Limit())))
	refusal := fault.New(fault.Throttled, "Too many %s: the limit is %d a minute. Try again in %d s.", l.what, l.perMinute, wait)
	return fault.With(refusal, map[string]any{"retryAfterSec": wait})
}
