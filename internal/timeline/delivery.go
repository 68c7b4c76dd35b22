package timeline

// Delivery is what one webhook delivery means. One with no part set has no effect.
type Delivery struct {
	ID       string
	Platform Platform
	Owner    string // the account that the allowlist is checked against
	Repo     Repo   // set with Target, Label and RepoChange
	Sender   Actor

	Target     *TargetChange
	Label      *LabelChange
	RepoChange *RepoChange
	Account    *AccountChange
}

// HasEffect reports whether there is anything to store.
func (d Delivery) HasEffect() bool {
	return d.Target != nil || d.Label != nil || d.RepoChange != nil || d.Account != nil
}

// TargetChange is news about one issue or pull request.
type TargetChange struct {
	Target
	Sightings []Sighting // ID, DeliveryID and ReceivedAt are filled in when stored
	States    []StateReport
	Gone      Gone
	MovedTo   string // where a transferred target went, as owner/name#7
	Reread    bool   // its labels may have changed in a way that no sighting tells
}

// LabelChange is a label's creation, edit or deletion.
type LabelChange struct {
	Label       Label // as it is now
	RenamedFrom string
}

// RepoChange is a change to a repository's name, owner, default branch, visibility or existence.
type RepoChange struct {
	RenamedFrom string // the full name before, if it changed
	// These are set if they changed.
	FormerOwnerID int64
	FormerBranch  string
	Deleted       bool
}

// AccountChange touches any number of one account's repositories.
type AccountChange struct {
	Host          string
	CredentialKey CredentialKey
	Track         []Repo
	Release       []Repo
	ReleaseAll    bool   // every repository of that credential
	RenamedFrom   string // the account's login before, if it changed to Delivery.Owner
	OwnerID       int64  // and its id
	People        *PeopleChange
}

// PeopleChange says that someone's role may have changed. Only a listing tells how.
type PeopleChange struct {
	RepoID  int64 // the provider's number for the one repository concerned; zero for all the owner's
	Members bool  // someone has joined or left the owner
}
