package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

const (
	maxItems = 100 // signs in one message
	maxNamed = 10  // targets in the text of a rename's
)

// message is the body of an alert: the signs of one action.
type message struct {
	Text        string       `json:"text"`
	Markdown    bool         `json:"mrkdwn"` // these two are Slack's, and always false
	UnfurlLinks bool         `json:"unfurl_links"`
	Repo        string       `json:"repo_full_name"`
	Total       int          `json:"total"`
	Items       []query.Sign `json:"items"`
}

func (m *message) add(s query.Sign) {
	if m.Total++; len(m.Items) < maxItems {
		m.Items = append(m.Items, s)
	}
}

// slackControls are the characters with which Slack makes links and mentions, even in plain text.
var slackControls = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// withText gives m its text, in which what people wrote can neither begin a line nor mention anyone.
func (m message) withText(repo timeline.Repo, lines ...string) message {
	for i, line := range lines {
		lines[i] = slackControls.Replace(console.Text(line))
	}
	m.Repo, m.Text = repo.FullName, strings.TrimSpace(strings.Join(lines, "\n"))
	return m
}

func (n *Notifier) actionMessage(repo timeline.Repo, signs []query.Sign) (m message) {
	if len(signs) == 0 {
		return m
	}
	first := signs[0]
	verb := "added the label “%s” to"
	if first.Events[len(first.Events)-1].Action == timeline.Unlabeled {
		verb = "removed the label “%s” from"
	}
	lines := []string{fmt.Sprintf("%s "+verb+" %s%s at %s", who(first), first.LabelName, repo.FullName, n.number(repo, first), stamp(first))}
	for _, s := range signs {
		m.add(s)
		lines = append(lines, fmt.Sprintf("• %s (%s)", s.Description, s.Kind))
	}
	return m.withText(repo, append(lines, n.Hosts.TargetURL(repo, timeline.TargetKey{Type: first.TargetType, Number: first.TargetNumber}))...)
}

func (n *Notifier) renameMessage(repo timeline.Repo, m message) message {
	if m.Total == 0 {
		return m
	}
	var targets []string
	for _, s := range m.Items[:min(m.Total, maxNamed)] {
		targets = append(targets, n.number(repo, s))
	}
	if m.Total > maxNamed {
		targets = append(targets, "and "+console.Count(m.Total-maxNamed)+" more")
	}
	first := m.Items[0]
	return m.withText(repo,
		fmt.Sprintf("%s renamed the label “%s” to “%s” in %s, noticed at %s", who(first), first.Rename.OldName, console.Cell(first.Rename.NewName), repo.FullName, stamp(first)),
		fmt.Sprintf("• %s (%s): %s", first.Description, first.Kind, strings.Join(targets, ", ")),
		n.Hosts.RepoURL(repo))
}

func who(s query.Sign) string { return cmp.Or(console.Cell(s.ActorLogin), "Someone") }

func stamp(s query.Sign) string { return s.Timestamp.UTC().Format(time.DateTime) + " UTC" }

// number spells a sign's target as its provider does, such as #7.
func (n *Notifier) number(repo timeline.Repo, s query.Sign) string {
	if s.TargetType == timeline.PR {
		return fmt.Sprint(n.Hosts.Site(repo.Platform).PullMark, s.TargetNumber)
	}
	return fmt.Sprint("#", s.TargetNumber)
}
