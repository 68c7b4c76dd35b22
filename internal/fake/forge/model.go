package forge

import (
	"cmp"
	"slices"
	"time"
)

// AccountKind tells people, automation and organisations apart.
type AccountKind string

// The kinds of account.
const (
	User      AccountKind = "User"
	Bot       AccountKind = "Bot"
	Mannequin AccountKind = "Mannequin"
	Org       AccountKind = "Organization"
)

// AccountState is a copy of an account. Its zero value is nobody.
type AccountState struct {
	ID    int64
	Login string // a bot's has no "[bot]" suffix
	Kind  AccountKind
}

// Account is an actor or an owner of repositories.
type Account struct {
	AccountState
	Deleted bool
	Blocked string // why it cannot sign in, if it cannot
	Members []*Account

	memberRoles map[*Account]Role
}

// Copy returns the account's state, or nobody for nil.
func (a *Account) Copy() AccountState {
	if a == nil {
		return AccountState{}
	}
	return a.AccountState
}

// Repo is a repository.
type Repo struct {
	ID    int64
	Owner *Account
	Name  string
	RepoSettings
	CreatedAt time.Time
	Labels    []*Label // those not deleted, by id

	targets map[targetKey]*Target
	indexes map[indexKey]*index
	last    map[TargetType]int

	directRoles map[*Account]Role
	teamRole    Role
	roleHistory []TrueRole
}

// RepoSettings are the switches of a repository.
type RepoSettings struct {
	Private       bool
	DefaultBranch string // see Branch
	IssuesOff     bool
	AccessLost    bool // no credential may read it, and it sends no webhooks
	// Host is empty for the default provider. Otherwise it begins the full name.
	Host string
	// SeparateNumbers counts issues and pull requests apart.
	SeparateNumbers bool
	// Throttle is how long a target's update time stands still while its last
	// editor changes nothing but labels.
	Throttle time.Duration
}

// Branch returns the default branch.
func (s RepoSettings) Branch() string { return cmp.Or(s.DefaultBranch, "main") }

type targetKey struct {
	typ    TargetType
	number int
}

// FullName returns owner/name, after the host if there is one.
func (r *Repo) FullName() string {
	if r.Host != "" {
		return r.Host + "/" + r.Owner.Login + "/" + r.Name
	}
	return r.Owner.Login + "/" + r.Name
}

// Target returns the target of that type and number, gone or not, or nil.
func (r *Repo) Target(typ TargetType, number int) *Target {
	return r.targets[targetKey{typ, number}]
}

// RepoState is a copy of a repository.
type RepoState struct {
	ID    int64
	Owner AccountState
	Name  string
	RepoSettings
	CreatedAt time.Time
}

// Copy returns the repository's state.
func (r *Repo) Copy() RepoState {
	return RepoState{r.ID, r.Owner.Copy(), r.Name, r.RepoSettings, r.CreatedAt}
}

// LabelState is a copy of a label.
type LabelState struct {
	ID          int64
	NodeID      string // only of a recorded label
	Name, Color string
	Group       bool // shared by a group's repositories; Label.Repo is the first of them
}

// Label is a label of one repository.
type Label struct {
	LabelState
	Repo                 *Repo
	Deleted              bool
	CreatedAt, UpdatedAt time.Time
	formerNames          []string
}

// TargetType is spelled as in the public tables.
type TargetType string

// The types of target.
const (
	Issue TargetType = "issue"
	PR    TargetType = "pr"
)

// Fate says why a target is gone; it is empty while the target is there.
type Fate string

// The ways in which a target goes.
const (
	Deleted     Fate = "deleted"
	Transferred Fate = "transferred"
	Converted   Fate = "converted"
)

// TargetFacts are a target's plain fields.
type TargetFacts struct {
	ID           int64
	NodeID       string // only of a recorded target
	Type         TargetType
	Number       int
	Title        string
	Confidential bool
	Draft        bool
	Objective    bool   // a kind of issue that GitLab has
	Base         string // the branch that a pull request goes into; see BaseBranch
	Pushes       int    // since its opening; see Head
	CloseReason  CloseReason
	// ClosedAt and MergedAt are zero while it is open.
	CreatedAt, UpdatedAt, ClosedAt, MergedAt time.Time
}

// Target is an issue or a pull request.
type Target struct {
	TargetFacts
	Repo    *Repo
	Author  *Account
	Labels  []*Label
	Events  []*Event // the whole timeline, oldest first, hidden events included
	Gone    Fate
	MovedTo *Target

	MergedBy *Account
	Linked   []*Target // the pull requests that say that they close this issue
	EditedAt time.Time // when its description last changed; zero if it never has

	Editor *Account // who last changed its title or labels; nil if nobody has

	updateSeq int64
	phantoms  []*Event
	namesakes map[*Label]*Label // what each label of its former repositories, or groups, became
}

// Has reports whether the label is on the target.
func (t *Target) Has(l *Label) bool { return slices.Contains(t.Labels, l) }

// TargetState is a copy of a target.
type TargetState struct {
	TargetFacts
	Author   AccountState
	MergedBy AccountState
	Labels   []LabelState
}

// Copy returns the target's state.
func (t *Target) Copy() TargetState {
	s := TargetState{t.TargetFacts, t.Author.Copy(), t.MergedBy.Copy(), make([]LabelState, len(t.Labels))}
	for i, l := range t.Labels {
		s.Labels[i] = l.LabelState
	}
	return s
}

// Action is what a timeline event records.
type Action string

// The actions. The first seven are spelled as in the public tables.
const (
	Labeled   Action = "labeled"
	Unlabeled Action = "unlabeled"
	Closed    Action = "closed"
	Reopened  Action = "reopened"
	Merged    Action = "merged"
	Drafted   Action = "drafted"
	Ready     Action = "ready"
	Retitled  Action = "retitled"
	MovedIn   Action = "moved in"
	Discussed Action = "discussed"
	Archived  Action = "archived"
	Forced    Action = "forced" // a forced push
)

// Event is one item of a timeline.
type Event struct {
	ID          int64
	NodeID      string // only of a recorded event
	Target      *Target
	Action      Action
	Label       *Label // nil unless Labeled or Unlabeled
	NameThen    string // the label's name at the time
	Actor       *Account
	At          time.Time   // exact; providers show whole seconds
	From        *Repo       // of MovedIn
	Reason      CloseReason // of an issue's close
	Closer      *Target     // the pull request whose merge closed the issue
	ByCommit    bool        // a commit's message closed it
	ActorHidden bool
	Hidden      bool
	Repeat      bool // the second record of one action
	OfMerge     bool // the close that a merge records beside itself
	Opening     bool // the label was given when the target was opened
	Swap        bool // written by a move, to exchange a label for its namesake
}

// ShownActor returns the actor that the timeline shows, or nil.
func (e *Event) ShownActor() *Account {
	if e.ActorHidden || e.Actor == nil || e.Actor.Deleted {
		return nil
	}
	return e.Actor
}
