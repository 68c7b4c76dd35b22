package forge

import "time"

// ChangeKind names a change to the world.
type ChangeKind int

// The kinds of change, with the fields that each sets beyond At, Actor and Repo.
const (
	TargetOpened      ChangeKind = iota // Target; Other and OtherRepo if it was transferred from there
	TargetEdited                        // Target, From (the old title)
	TargetClosed                        // Target, merged if MergedAt is set
	TargetReopened                      // Target
	TargetDrafted                       // Target
	TargetReady                         // Target
	TargetPushed                        // Target
	TargetDeleted                       // Target
	TargetTransferred                   // Target; Other and OtherRepo are where it went
	TargetConverted                     // Target
	LabelAdded                          // Target, Label
	LabelRemoved                        // Target, Label
	LabelDropped                        // Target, Label: it left because it was deleted
	LabelCreated                        // Label
	LabelRenamed                        // Label, From
	LabelRecolored                      // Label, From
	LabelDeleted                        // Label
	RepoRenamed                         // From (the old short name)
	RepoTransferred                     // Account (the old owner)
	BranchChanged                       // From (the old default branch)
	AccountRenamed                      // Account, From; no Repo
	RoleSet                             // Member, Role, From (the role given there before)
	TeamRoleSet                         // Role
	MemberRoleSet                       // Account, Member; no Repo
	MemberJoined                        // Account, Member; no Repo
	MemberLeft                          // Account, Member; no Repo
)

// Change announces one change, with copies of the state just after it.
type Change struct {
	Kind      ChangeKind
	At        time.Time
	Actor     AccountState // zero if unknown
	Repo      RepoState
	Target    TargetState
	Label     LabelState
	From      string
	Account   AccountState
	Member    AccountState
	Role      Role
	Other     TargetState
	OtherRepo RepoState
	Opening   bool // the label was given when the target was opened
	More      bool // the next change belongs to the same edit
}

// Observe has f called for every later change, in order. The world is locked
// during the call, so f must not call it.
func (w *World) Observe(f func(Change)) {
	defer w.lock()()
	w.observers = append(w.observers, f)
}

// announce completes c from r, t and l, any of which may be nil.
func (w *World) announce(c Change, by *Account, r *Repo, t *Target, l *Label) {
	if len(w.observers) == 0 || r != nil && r.AccessLost {
		return
	}
	c.At, c.Actor = w.second(), by.Copy()
	if r != nil {
		c.Repo = r.Copy()
	}
	if t != nil {
		c.Target = t.Copy()
	}
	if l != nil {
		c.Label = l.LabelState
	}
	w.emit(c)
}

func (w *World) emit(c Change) {
	for _, f := range w.observers {
		f(c)
	}
}
