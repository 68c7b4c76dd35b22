package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// Target is the issue or pull request that a line is about.
type Target struct {
	Type   timeline.TargetType `json:"target_type" enum:"issue,pr"`
	Number int                 `json:"target_number"`
	Repo   string              `json:"repo_full_name"`
	Host   string              `json:"host"`
	RepoID int64               `json:"repo_github_id" doc:"The provider's number for the repository, which outlasts its names."`
	URL    string              `json:"url"`
	Title  *string             `json:"title"`
	AsOf   *time.Time          `json:"as_of" doc:"Its merge or close. Null for an open pull request."`
}

// Label is a label on a target at its merge or close, and who had applied it.
type Label struct {
	ID          string         `json:"label_id"`
	Name        string         `json:"label_name_as_of"`
	NameThen    string         `json:"label_name_then" doc:"Its name when it was applied."`
	NameBasis   *string        `json:"label_name_basis" doc:"observed, changing or assumed."`
	Color       string         `json:"color"`
	ActorID     *string        `json:"actor_github_id"`
	ActorLogin  *string        `json:"actor_login"`
	Role        *timeline.Role `json:"actor_role"`
	RoleBasis   *string        `json:"actor_role_basis"`
	Trusted     bool           `json:"trusted" doc:"The question trusts its applier, who then needs no role."`
	AppliedAt   *time.Time     `json:"applied_at"`
	NodeID      *string        `json:"github_node_id" doc:"The provider's id for the event that applied it."`
	State       timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	Estimated   bool           `json:"estimated"`
	PushedSince *bool          `json:"pushed_since" doc:"Whether the code changed after it went on. Null where no evidence can tell, and on an issue."`
}

// Account is whoever opened or merged a pull request. Both parts are nil if nobody is known.
type Account struct{ ID, Login *string }

func (a Account) known() bool { return a.ID != nil || a.Login != nil }

// is goes by login only where an id is missing, since logins change hands.
func (a Account) is(b Account) bool {
	if a.ID != nil && b.ID != nil {
		return *a.ID == *b.ID
	}
	return a.Login != nil && b.Login != nil && timeline.SameLogin(*a.Login, *b.Login)
}

func is[T comparable](p *T, value T) bool { return p != nil && *p == value }

// orZero returns what p points to, or the zero value.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// mayBeOff reports whether the label may not have been on, under this name, at that moment.
func (l Label) mayBeOff() bool { return l.Estimated || is(l.NameBasis, "changing") }

// judge adds the reasons that a payout and an audit share, given the pull request's author.
func (l Label) judge(author Account, f found) {
	applier := Account{l.ActorID, l.ActorLogin}
	f.add(Unsettled, l.State != timeline.Confirmed || l.mayBeOff())
	if !l.Trusted {
		f.add(Unsettled, is(l.RoleBasis, "pending"))
		f.add(UnknownApplier, !applier.known() || l.Role == nil)
		f.add(NoRight, is(l.Role, timeline.RoleNone) || is(l.Role, timeline.RoleRead))
	}
	f.add(SelfApplied, applier.is(author))
	f.add(Renamed, !strings.EqualFold(l.NameThen, l.Name))
}

// Assumed counts the lines that rest on something older than labeltrail's first look at it.
// That is no reason to hold or fail them.
type Assumed struct {
	Roles int `json:"assumed_roles" doc:"The label was applied before roles were first listed."`
	Names int `json:"assumed_names" doc:"The merge or close came before the label's name was first seen."`
}

func (a *Assumed) count(labels ...Label) {
	var role, name bool
	for _, l := range labels {
		role, name = role || (is(l.RoleBasis, "assumed") && !l.Trusted), name || is(l.NameBasis, "assumed")
	}
	countIf(&a.Roles, role)
	countIf(&a.Names, name)
}

// Assumptions gives the counts in plain words.
func (a Assumed) Assumptions() []string {
	return slices.Concat(
		assumption(a.Roles, "the label is older than the first list of roles, so its applier's role is assumed"),
		assumption(a.Names, "the label's name is assumed, since it was first seen afterwards"))
}

func assumption(lines int, text string) []string {
	switch lines {
	case 0:
		return nil
	case 1:
		return []string{"On 1 line, " + text}
	}
	return []string{fmt.Sprintf("On %d lines, %s", lines, text)}
}

func countIf(n *int, holds bool) {
	if holds {
		*n++
	}
}
