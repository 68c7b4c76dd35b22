package timeline

import "time"

// HeadSeen is a commit that reads have shown as a pull request's head. Those reads are placed
// among the label events by the provider's own order and clock, since ours may differ.
type HeadSeen struct {
	Hash           string    `json:"hash"`
	FirstThrough   int64     `json:"first_through"` // the least Through of those reads
	LastThrough    int64     `json:"last_through"`  // and the greatest
	FirstUpdatedAt time.Time `json:"first_updated_at"`
}

// Maybe is a boolean that may be unknown, which is its zero value.
type Maybe string

// The known values, as PostgreSQL spells them.
const (
	Yes Maybe = "true"
	No  Maybe = "false"
)
