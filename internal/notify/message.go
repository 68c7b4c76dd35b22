package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

const (
	maxItems = 100 // signs in one message
	maxNamed = 10  // targets or actions in its text
)

// message is an alert as it is stored: the signs of one action, or of a burst of them.
type message struct {
	Repo  string       `json:"repo_full_name"`
	Total int          `json:"total"`
	Items []query.Sign `json:"items"`
}

func (m *message) add(signs ...query.Sign) {
	for _, s := range signs {
		if m.Repo, m.Total = s.Repo, m.Total+1; len(m.Items) < maxItems {
			m.Items = append(m.Items, s)
		}
	}
}

func (m message) kinds() (kinds []query.SignKind) {
	for _, s := range m.Items {
		kinds = append(kinds, s.Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// actions returns the first sign of each action.
func (m message) actions() []query.Sign {
	return slices.CompactFunc(slices.Clone(m.Items), func(a, b query.Sign) bool {
		if a.Rename != nil && b.Rename != nil {
			return a.Rename.LabelID == b.Rename.LabelID && a.Timestamp.Equal(b.Timestamp)
		}
		return lastEvent(a).ID == lastEvent(b).ID
	})
}

func lastEvent(s query.Sign) query.HistoryRow { return s.Events[len(s.Events)-1] }

// describe returns a message's lines, which hold what people wrote, and a link.
func (n *Notifier) describe(repo timeline.Repo, m message) (lines []string, link string) {
	repo.FullName = m.Repo
	actions, link := m.actions(), n.Hosts.RepoURL(repo)
	first := actions[0]
	var kinds []string
	for _, kind := range m.kinds() {
		kinds = append(kinds, fmt.Sprintf("• %s (%s)", kind.Describe(), kind))
	}
	switch {
	case len(actions) > 1:
		head := fmt.Sprintf("%d label actions in %s, from %s", len(actions), m.Repo, stamp(first))
		return slices.Concat([]string{head}, kinds, named(actions, len(actions), func(s query.Sign) string {
			if s.Rename != nil {
				return deed(s)
			}
			return deed(s) + " " + n.number(repo, s)
		})), link
	case first.Rename != nil:
		targets := named(m.Items, m.Total, func(s query.Sign) string { return n.number(repo, s) })
		return []string{fmt.Sprintf("%s in %s, noticed at %s", deed(first), m.Repo, stamp(first)), kinds[0] + ": " + strings.Join(targets, ", ")}, link
	}
	head := fmt.Sprintf("%s %s%s at %s", deed(first), m.Repo, n.number(repo, first), stamp(first))
	return append([]string{head}, kinds...), n.Hosts.TargetURL(repo, first.Key())
}

// named names the first signs of total, and counts the rest.
func named(signs []query.Sign, total int, name func(query.Sign) string) (names []string) {
	for _, s := range signs[:min(total, maxNamed)] {
		names = append(names, name(s))
	}
	if total > maxNamed {
		names = append(names, "and "+console.Count(total-maxNamed)+" more")
	}
	return names
}

// deed says who did what. But for a rename, the target is to follow.
func deed(s query.Sign) string {
	who := cmp.Or(console.Cell(s.ActorLogin), "Someone")
	switch {
	case s.Rename != nil:
		return fmt.Sprintf("%s renamed the label “%s” to “%s”", who, s.Rename.OldName, console.Cell(s.Rename.NewName))
	case lastEvent(s).Action == timeline.Unlabeled:
		return fmt.Sprintf("%s removed the label “%s” from", who, s.LabelName)
	}
	return fmt.Sprintf("%s added the label “%s” to", who, s.LabelName)
}

func stamp(s query.Sign) string { return s.Timestamp.UTC().Format(time.DateTime) + " UTC" }

// number spells a sign's target as its provider does, such as #7.
func (n *Notifier) number(repo timeline.Repo, s query.Sign) string {
	if s.TargetType == timeline.PR {
		return fmt.Sprint(n.Hosts.Site(repo.Platform).PullMark, s.TargetNumber)
	}
	return fmt.Sprint("#", s.TargetNumber)
}
