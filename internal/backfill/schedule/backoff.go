package schedule

import "time"

// Backoff is the wait after failures in a row: First after one, and twice as long after
// each further one, up to Max.
type Backoff struct{ First, Max time.Duration }

// The waits, by what failed.
var (
	// StepBackoff is for a step of a repository's reads, or a command's request.
	StepBackoff = Backoff{time.Second / 2, 10 * time.Minute}
	// LimitBackoff is for a rate limit that names no wait.
	LimitBackoff = Backoff{time.Minute, 32 * time.Minute}
)

// After returns the wait after so many failures, which is at least one.
func (b Backoff) After(failures int) time.Duration {
	waits := b.waits()
	return waits[min(failures, len(waits))-1]
}

// waits lists the waits up to Max. SQL takes it as an array.
func (b Backoff) waits() (waits []time.Duration) {
	for wait := b.First; wait < b.Max; wait *= 2 {
		waits = append(waits, wait)
	}
	return append(waits, b.Max)
}

// backoffAfter is After in SQL, for a parameter that holds the waits.
func backoffAfter(waits, failures string) string {
	return `(` + waits + `::interval[])[least(` + failures + `, cardinality(` + waits + `::interval[]))]`
}
