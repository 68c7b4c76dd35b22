package provider

import (
	"context"
	"time"

	"labeltrail/internal/timeline"
)

// Inspector is a Source that can look into its own credential, for `labeltrail doctor`.
// It changes nothing at the provider.
type Inspector interface {
	// Inspect asks what the credential is and may do, for the owners allowed. With an
	// error, the Inspection still has whatever was learnt.
	Inspect(ctx context.Context, owners timeline.Owners) (Inspection, error)
	// PullsCursor returns the cursor at which a full walk comes to the pull requests.
	PullsCursor() string
}

// RepoInspector is a Reader whose provider leaves out, in silence, what the credential
// may not see, so that a read that works proves too little.
type RepoInspector interface {
	InspectAccess(ctx context.Context) (Finding, error)
}

// Inspection is what a provider says of a credential.
type Inspection struct {
	Identity string           // who it signs in as
	Now      time.Time        // the provider's clock; zero if it did not say
	Expires  time.Time        // zero for never, or unknown
	Budgets  map[string]Usage // its rate limits, by what they count; empty if there are none
	Findings []Finding        // what only this platform can judge
	// Grants are the usable ones of a Locator, which have the rate limits in its place.
	Grants []Grant
}

// Grant is the access that one owner has given a credential.
type Grant struct {
	Key   timeline.CredentialKey
	Owner string
	// Budgets asks for its rate limits.
	Budgets func(context.Context) (map[string]Usage, error)
}

// Status is how a check came out.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Skipped Status = "skipped" // it could not be made, or does not apply
	Warning Status = "warning" // labeltrail works, but less well than it could
	Broken  Status = "broken"
)

// Finding is the outcome of one check.
type Finding struct {
	Check       string
	Status      Status
	Detail, Fix string
}
