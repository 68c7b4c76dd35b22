package judge

import (
	"net/url"
	"time"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Kind is a kind of statement, spelt as its command.
type Kind string

// The kinds.
const (
	PayoutKind Kind = "payout"
	AuditKind  Kind = "audit"
)

// Question is all that is needed to ask for a statement again. But for the first two, its
// fields are the parameters of the same names.
type Question struct {
	Kind  Kind   `json:"statement" enum:"payout,audit"`
	Scope string `json:"scope" doc:"As a command takes it. Empty for every repository."`

	Since *time.Time `json:"since,omitempty"`
	Until *time.Time `json:"until,omitempty" doc:"If none was asked for, how far the statement reaches."`
	Zone  string     `json:"tz"`

	Type     timeline.TargetType `json:"type,omitempty"`
	Labels   []string            `json:"label,omitempty"`
	Globs    []string            `json:"label_glob,omitempty"`
	Amounts  []string            `json:"amount,omitempty"`
	Require  []string            `json:"require,omitempty"`
	Forbid   []string            `json:"forbid,omitempty"`
	Branches []string            `json:"branch,omitempty"`
	Trusted  []string            `json:"trust,omitempty"`
	Allow    Reasons             `json:"allow,omitempty"`
}

// Params returns the question's parameters.
func (q Question) Params() url.Values {
	params := url.Values{}
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				params.Add(name, value)
			}
		}
	}
	if q.Since != nil {
		add("since", when.Format(*q.Since))
	}
	if q.Until != nil {
		add("until", when.Format(*q.Until))
	}
	add("tz", q.Zone)
	add("type", string(q.Type))
	add("label", q.Labels...)
	add("label_glob", q.Globs...)
	add("amount", q.Amounts...)
	add("require", q.Require...)
	add("forbid", q.Forbid...)
	add("branch", q.Branches...)
	add("trust", q.Trusted...)
	for _, reason := range q.Allow {
		add("allow", string(reason))
	}
	return params
}
