package github

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// usedActions lists the actions of each event that can have an effect.
var usedActions = map[string][]string{
	"issues":                    {"labeled", "unlabeled", "opened", "closed", "reopened", "deleted", "transferred"},
	"pull_request":              {"labeled", "unlabeled", "opened", "closed", "reopened", "converted_to_draft", "ready_for_review", "synchronize"},
	"label":                     {"created", "edited", "deleted"},
	"repository":                {"renamed", "transferred", "deleted", "privatized", "publicized", "edited"},
	"installation":              {"created", "deleted"},
	"installation_repositories": {"added", "removed"},
	"installation_target":       {"renamed"},
	"organization":              {"renamed", "member_added", "member_removed"},
	"member":                    {"added", "edited", "removed"},
	"membership":                {"added", "removed"},
	"team":                      {"added_to_repository", "removed_from_repository", "edited", "deleted"},
	"team_add":                  {""},
}

func isUsed(event, action string) bool { return slices.Contains(usedActions[event], action) }

// payload has only the fields that we use: go-github's types take twenty times as long
// to fill, and lack a label's former name.
type payload struct {
	Action       string      `json:"action"`
	Issue        *hookTarget `json:"issue"`
	PullRequest  *hookTarget `json:"pull_request"`
	Label        *hookLabel  `json:"label"`
	Repository   hookRepo    `json:"repository"`
	Sender       hookUser    `json:"sender"`
	Account      hookUser    `json:"account"`
	Organization hookUser    `json:"organization"`
	Installation struct {
		ID         int64    `json:"id"`
		Account    hookUser `json:"account"`
		TargetType string   `json:"target_type"`
	} `json:"installation"`
	Repositories []hookRepo `json:"repositories"`
	Added        []hookRepo `json:"repositories_added"`
	Removed      []hookRepo `json:"repositories_removed"`
	Changes      struct {
		Name       former `json:"name"`
		Login      former `json:"login"`
		Branch     former `json:"default_branch"`
		Repository struct {
			Name former `json:"name"`
		} `json:"repository"`
		Owner struct {
			From struct {
				User         hookUser `json:"user"`
				Organization hookUser `json:"organization"`
			} `json:"from"`
		} `json:"owner"`
		OldIssue      *struct{}  `json:"old_issue"`
		NewIssue      hookTarget `json:"new_issue"`
		NewRepository hookRepo   `json:"new_repository"`
	} `json:"changes"`
}

type former struct {
	From string `json:"from"`
}

type hookUser struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// ghostID is the account that GitHub names in place of a deleted one.
const ghostID = 10137

func (u hookUser) actor() timeline.Actor {
	if u.ID == ghostID && u.Login == "ghost" {
		return timeline.Actor{}
	}
	return timeline.Actor{ID: u.ID, Login: timeline.Text(u.Login)}
}

type hookRepo struct {
	ID       int64  `json:"id"`
	FullName string `json:"full_name"`
	Private  bool   `json:"private"`
	Owner    struct {
		ID int64 `json:"id"`
	} `json:"owner"`
	DefaultBranch string `json:"default_branch"`
}

type hookLabel struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Color string `json:"color"`
}

func (l hookLabel) label() timeline.Label {
	label := timeline.Label{ID: timeline.LabelID(l.ID), Name: timeline.Text(l.Name)}
	if l.ID <= 0 {
		label = timeline.NamedLabel(label.Name)
	}
	label.Color = timeline.Color(l.Color)
	return label
}

type hookTarget struct {
	Number      int64     `json:"number"`
	Title       string    `json:"title"`
	State       string    `json:"state"`
	Draft       bool      `json:"draft"`
	User        hookUser  `json:"user"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	ClosedAt    time.Time `json:"closed_at"`
	MergedAt    time.Time `json:"merged_at"`
	PullRequest *struct{} `json:"pull_request"`
	StateReason string    `json:"state_reason"`
	MergedBy    hookUser  `json:"merged_by"`
	Base        struct {
		Ref string `json:"ref"`
	} `json:"base"`
	Head struct {
		SHA string `json:"sha"`
	} `json:"head"`
}

func invalid(format string, args ...any) error {
	return timeline.Errorf(timeline.ErrInvalid, format, args...)
}

// decode says what a payload means.
func decode(host, event string, body []byte) (timeline.Delivery, error) {
	var p payload
	if err := provider.Decode(body, &p); errors.Is(err, provider.ErrTooLarge) {
		return timeline.Delivery{}, err
	} else if err != nil {
		// What we do not use may have any shape.
		var head struct {
			Action json.RawMessage `json:"action"`
		}
		if provider.Decode(body, &head) != nil || isUsed(event, strings.Trim(string(head.Action), `"`)) {
			return timeline.Delivery{}, invalid("the body is not the JSON of a GitHub payload (%.200s): send it as GitHub does", err)
		}
		return timeline.Delivery{}, nil
	}
	if !isUsed(event, p.Action) {
		return timeline.Delivery{}, nil
	}
	if strings.HasPrefix(event, "member") || strings.HasPrefix(event, "team") || strings.HasPrefix(p.Action, "member_") {
		return p.peopleDelivery(host, event), nil
	}
	if strings.HasPrefix(event, "installation") || event == "organization" {
		return p.accountDelivery(host, event)
	}

	repo, err := p.repo(host, p.Repository)
	if err != nil {
		return timeline.Delivery{}, err
	}
	d := timeline.Delivery{Repo: repo, Owner: repo.Owner(), Sender: p.Sender.actor()}
	switch event {
	case "label":
		if p.Label == nil || p.Label.Name == "" {
			return timeline.Delivery{}, invalid("the payload has no label.name: send it as GitHub does")
		}
		d.Label = &timeline.LabelChange{Label: p.Label.label()}
		d.Label.Label.Deleted = p.Action == "deleted"
		if from := timeline.Text(p.Changes.Name.From); from != d.Label.Label.Name {
			d.Label.RenamedFrom = from
		}
	case "repository":
		if p.Action == "edited" && p.Changes.Branch.From == "" {
			return timeline.Delivery{}, nil
		}
		d.RepoChange = &timeline.RepoChange{
			Deleted: p.Action == "deleted", RenamedFrom: p.formerRepoName(repo),
			FormerOwnerID: cmp.Or(p.Changes.Owner.From.User.ID, p.Changes.Owner.From.Organization.ID), FormerBranch: timeline.Text(p.Changes.Branch.From),
		}
	default:
		d.Target, err = p.targetChange(event)
	}
	return d, err
}

func (p *payload) repo(host string, r hookRepo) (timeline.Repo, error) {
	if owner, name, _ := strings.Cut(r.FullName, "/"); r.ID <= 0 || owner == "" || name == "" || strings.Contains(name, "/") {
		return timeline.Repo{}, invalid("the payload has no repository with an id and a full_name of the form owner/name: send it as GitHub does")
	}
	return timeline.Repo{
		RepoKey: timeline.RepoKey{Host: host, ID: r.ID}, Platform: timeline.GitHub,
		FullName: timeline.Text(r.FullName), Private: r.Private, CredentialKey: timeline.CredentialKey(max(p.Installation.ID, 0)),
		PublicUnproven: host != dotCom, OwnerID: r.Owner.ID, DefaultBranch: timeline.Text(r.DefaultBranch),
	}, nil
}

func (p *payload) formerRepoName(now timeline.Repo) string {
	owner, name, _ := strings.Cut(now.FullName, "/")
	from := p.Changes.Owner.From
	former := cmp.Or(from.User.Login, from.Organization.Login, owner) + "/" + cmp.Or(p.Changes.Repository.Name.From, name)
	if former == now.FullName {
		return ""
	}
	return timeline.Text(former)
}

func (p *payload) targetChange(event string) (*timeline.TargetChange, error) {
	t, kind := p.Issue, timeline.Issue
	if event == "pull_request" {
		t = p.PullRequest
	}
	if t == nil || t.Number <= 0 || t.Number > timeline.MaxNumber {
		return nil, invalid("the payload has no issue or pull_request with a number from 1 to %d: send it as GitHub does", timeline.MaxNumber)
	}
	if event == "pull_request" || t.PullRequest != nil {
		kind = timeline.PR
	}
	change := &timeline.TargetChange{Target: timeline.Target{
		TargetKey: timeline.TargetKey{Type: kind, Number: int(t.Number)},
		Title:     timeline.Text(t.Title), Author: t.User.actor(), Status: status(t.State, t.MergedAt), Draft: t.Draft,
		CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt, ClosedAt: t.ClosedAt, MergedAt: t.MergedAt,
		BaseBranch: timeline.Text(t.Base.Ref), Head: timeline.Text(t.Head.SHA), MergedBy: t.MergedBy.actor(),
	}}
	state := func(action timeline.Action, at time.Time) {
		change.States = []timeline.StateReport{{Action: action, Actor: p.Sender.actor(), At: cmp.Or(at, t.UpdatedAt)}}
	}
	switch p.Action {
	case "closed":
		if change.Status == timeline.Merged {
			state(timeline.Merge, t.MergedAt)
		} else {
			state(timeline.Close, t.ClosedAt)
			change.States[0].Reason = closeReason(t.StateReason)
		}
	case "reopened":
		state(timeline.Reopen, t.UpdatedAt)
	case "converted_to_draft":
		state(timeline.Draft, t.UpdatedAt)
	case "ready_for_review":
		state(timeline.Ready, t.UpdatedAt)
	case "labeled", "unlabeled":
		// A label's deletion sends an unlabeled with no label for each target. It has
		// no event behind it. The labels array is a later snapshot, and says nothing.
		if p.Label == nil || p.Label.Name == "" {
			return nil, nil
		}
		change.Sightings = []timeline.Sighting{{Label: p.Label.label(), Action: timeline.Action(p.Action), Actor: p.Sender.actor(), At: t.UpdatedAt, Head: change.Head}}
	case "opened":
		// Its labels come as deliveries of their own, unless it brings a history along.
		change.Reread = p.Changes.OldIssue != nil
	case "deleted":
		change.Gone = timeline.Deleted
	case "transferred":
		change.Gone = timeline.Transferred
		if to := p.Changes.NewRepository.FullName; to != "" {
			change.MovedTo = fmt.Sprintf("%s#%d", timeline.Text(to), p.Changes.NewIssue.Number)
		}
	}
	return change, nil
}

func status(state string, mergedAt time.Time) timeline.Status {
	switch s := timeline.Status(strings.ToLower(state)); {
	case !mergedAt.IsZero():
		return timeline.Merged
	case s == timeline.Open || s == timeline.Closed || s == timeline.Merged:
		return s
	}
	return ""
}

// peopleDelivery is for the events that tell of a change of roles, though never the whole of it.
func (p *payload) peopleDelivery(host, event string) timeline.Delivery {
	owner, _, _ := strings.Cut(p.Repository.FullName, "/")
	if owner = timeline.Text(cmp.Or(owner, p.Organization.Login)); owner == "" {
		return timeline.Delivery{}
	}
	people := &timeline.PeopleChange{RepoID: max(p.Repository.ID, 0), Members: event == "organization"}
	return timeline.Delivery{Owner: owner, Sender: p.Sender.actor(), Account: &timeline.AccountChange{Host: host, People: people}}
}

func (p *payload) accountDelivery(host, event string) (timeline.Delivery, error) {
	if p.Installation.TargetType == "Enterprise" { // it reaches no repository
		return timeline.Delivery{}, nil
	}
	change := &timeline.AccountChange{Host: host, CredentialKey: timeline.CredentialKey(p.Installation.ID)}
	d := timeline.Delivery{Account: change, Sender: p.Sender.actor()}
	d.Owner = timeline.Text(cmp.Or(p.Account.Login, p.Installation.Account.Login, p.Organization.Login))
	if p.Action == "renamed" {
		if change.RenamedFrom = timeline.Text(p.Changes.Login.From); change.RenamedFrom == "" || d.Owner == "" {
			return timeline.Delivery{}, nil
		}
		change.OwnerID = cmp.Or(p.Account.ID, p.Organization.ID)
		return d, nil
	}
	if change.CredentialKey <= 0 {
		return timeline.Delivery{}, invalid("the payload has no installation.id: send it as GitHub does")
	}
	track, release := p.Added, p.Removed
	if change.ReleaseAll = event == "installation" && p.Action == "deleted"; change.ReleaseAll {
		release = p.Repositories
	} else if event == "installation" {
		track = p.Repositories
	}
	var err error
	if change.Track, err = p.repos(host, track); err != nil {
		return timeline.Delivery{}, err
	}
	change.Release, err = p.repos(host, release)
	return d, err
}

func (p *payload) repos(host string, listed []hookRepo) ([]timeline.Repo, error) {
	repos := make([]timeline.Repo, len(listed))
	for i, r := range listed {
		var err error
		if repos[i], err = p.repo(host, r); err != nil {
			return nil, err
		}
	}
	return repos, nil
}
