package gitlab

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// layouts cover GitLab's five spellings. "UTC" is literal: Go would read any other
// zone's name as UTC, without an error.
var layouts = []string{time.RFC3339, time.DateTime + " UTC", time.DateTime + " -0700", time.DateTime + " -07:00"}

// parseTime returns the zero time for text in no known spelling, and for a year that
// could not be written back.
func parseTime(text string) time.Time {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil && t.UTC().Year() >= 1 && t.UTC().Year() <= 9999 {
			return t.UTC()
		}
	}
	return time.Time{}
}

// user is an account, in a hook or a reply. Null decodes as the zero user.
type user struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	Name     string `json:"name"`
}

func (u user) account() timeline.Actor {
	return timeline.Actor{ID: max(u.ID, 0), Login: timeline.Text(u.Username)}
}

// ghostUsername has a suffix where "ghost" was taken, or for an organisation.
var ghostUsername = regexp.MustCompile(`^ghost(\d*|_.+)$`)

// actor is account for a past action: it returns nobody for the Ghost, who inherits from
// every deleted user. The Ghost sends no hook, so a namesake's hooks still name them.
func (u user) actor() timeline.Actor {
	if (u.Name == "Ghost User" || u.Name == "Ghost") && ghostUsername.MatchString(u.Username) {
		return timeline.Actor{}
	}
	return u.account()
}

// label has a title in hooks and a name in replies. Null decodes as the zero label.
type label struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Title string `json:"title"`
	Color string `json:"color"`
}

func (l label) known() bool { return l.ID > 0 && (l.Name != "" || l.Title != "") }

func (l label) label() timeline.Label {
	if !l.known() {
		return timeline.Label{}
	}
	return timeline.Label{ID: timeline.LabelID(l.ID), Name: timeline.Text(cmp.Or(l.Name, l.Title)), Color: timeline.Color(l.Color)}
}

// issuable is what hooks and replies both say of an issue or merge request.
type issuable struct {
	IID          int64  `json:"iid"`
	Title        string `json:"title"`
	State        string `json:"state"`
	Confidential bool   `json:"confidential"`
	Draft        bool   `json:"draft"`
	CreatedAt    string `json:"created_at"`
	UpdatedAt    string `json:"updated_at"`
	ClosedAt     string `json:"closed_at"`
	MergedAt     string `json:"merged_at"`
	MovedToID    int64  `json:"moved_to_id"`
	TargetBranch string `json:"target_branch"`
}

var statuses = map[string]timeline.Status{
	"opened": timeline.Open, "reopened": timeline.Open, "locked": timeline.Open, // locked: being merged
	"closed": timeline.Closed, "merged": timeline.Merged,
}

func (i issuable) numbered() bool { return i.IID > 0 && i.IID <= timeline.MaxNumber }

func (i issuable) target(typ timeline.TargetType, author timeline.Actor) timeline.Target {
	t := timeline.Target{
		TargetKey: timeline.TargetKey{Type: typ, Number: int(i.IID)},
		Title:     timeline.Text(i.Title), Author: author, Status: statuses[i.State], Confidential: i.Confidential, Draft: i.Draft,
		CreatedAt: parseTime(i.CreatedAt), UpdatedAt: parseTime(i.UpdatedAt), BaseBranch: timeline.Text(i.TargetBranch),
	}
	switch t.Status {
	case timeline.Closed:
		t.ClosedAt = parseTime(i.ClosedAt)
	case timeline.Merged:
		t.MergedAt = parseTime(i.MergedAt)
		t.ClosedAt = t.MergedAt // GitLab leaves closed_at null on a merge
	}
	return t
}

func (i issuable) gone() timeline.Gone {
	if i.MovedToID != 0 {
		return timeline.Transferred
	}
	return ""
}

func repoOf(host string, id int64, path string, public bool) (timeline.Repo, bool) {
	return timeline.Repo{
		RepoKey: timeline.RepoKey{Host: host, ID: id}, Platform: timeline.GitLab,
		FullName: timeline.Text(host + "/" + path), Private: !public,
	}, id > 0 && strings.Contains(path, "/")
}
