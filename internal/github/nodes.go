package github

import (
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// These types are both the query, by their graphql tags, and the reply. JSON has no
// fragments, so of those that share their fields only the first is decoded into.

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

type connection[T any] struct {
	PageInfo pageInfo
	Nodes    []*T
}

// timelinePage is a connection that can be paged backwards too.
type timelinePage[T any] struct {
	PageInfo struct {
		pageInfo
		HasPreviousPage bool
		StartCursor     string
	}
	Nodes []*T
}

type numbered struct{ DatabaseID int64 }

type actorNode struct {
	Typename     string `graphql:"__typename" json:"__typename"`
	Login        string
	numbered     `graphql:"... on User"`
	Bot          numbered `graphql:"... on Bot" json:"-"`
	Mannequin    numbered `graphql:"... on Mannequin" json:"-"`
	Organization numbered `graphql:"... on Organization" json:"-"`
}

func (a *actorNode) actor() timeline.Actor {
	if a == nil {
		return timeline.Actor{}
	}
	if a.Typename == "Bot" && !strings.HasSuffix(a.Login, timeline.BotSuffix) {
		a.Login += timeline.BotSuffix // as webhooks spell it
	}
	return hookUser{a.DatabaseID, a.Login}.actor()
}

type labelNode struct {
	ID   string
	Name string
}

func (l *labelNode) label() timeline.Label {
	if l == nil {
		return timeline.Label{}
	}
	return timeline.Label{ID: timeline.LabelID(nodeNumber(l.ID)), Name: timeline.Text(l.Name)}
}

type event struct {
	ID        string
	CreatedAt time.Time
	Actor     *actorNode
}

type labelEvent struct {
	event
	Label *labelNode
}

type item struct {
	Typename   string `graphql:"__typename" json:"__typename"`
	labelEvent `graphql:"... on LabeledEvent"`
	Unlabeled  *labelEvent `graphql:"... on UnlabeledEvent" json:"-"`
	Reopened   *event      `graphql:"... on ReopenedEvent" json:"-"`
}

// closing is what an issue's ClosedEvent adds to an event.
type closing struct {
	StateReason string
	Closer      *struct {
		closerNode `graphql:"... on PullRequest"`
	}
}

type issueItem struct {
	item
	Closed *struct {
		event
		closing
	} `graphql:"... on ClosedEvent"`
	Transferred *struct{ CreatedAt time.Time } `graphql:"... on TransferredEvent"`
}

type pullItem struct {
	item
	Closed  *event                         `graphql:"... on ClosedEvent"`
	Merged  *event                         `graphql:"... on MergedEvent"`
	Drafted *event                         `graphql:"... on ConvertToDraftEvent"`
	Ready   *event                         `graphql:"... on ReadyForReviewEvent"`
	Forced  *struct{ CreatedAt time.Time } `graphql:"... on HeadRefForcePushedEvent"`
}

// targetItem is the reply to an issueItem or a pullItem.
type targetItem struct {
	item
	closing
}

type targetFields struct {
	Number    int
	Title     string
	State     string
	Author    *actorNode
	CreatedAt time.Time
	UpdatedAt time.Time
	ClosedAt  time.Time
	Labels    *connection[labelNode] `graphql:"labels(first: 100, after: $labelsAfter)"`
}

type pullFields struct {
	MergedAt    time.Time
	MergedBy    *actorNode
	IsDraft     bool
	BaseRefName string
	HeadRefOid  string
}

type issueNode struct {
	targetFields
	TimelineItems *timelinePage[issueItem] `graphql:"timelineItems(first: $events, after: $eventsAfter, last: $lastEvents, before: $eventsBefore, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, CLOSED_EVENT, REOPENED_EVENT, TRANSFERRED_EVENT, CONVERTED_TO_DISCUSSION_EVENT])"`
}

type pullNode struct {
	targetFields
	pullFields
	TimelineItems *timelinePage[pullItem] `graphql:"timelineItems(first: $events, after: $eventsAfter, last: $lastEvents, before: $eventsBefore, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, CLOSED_EVENT, REOPENED_EVENT, MERGED_EVENT, CONVERT_TO_DRAFT_EVENT, READY_FOR_REVIEW_EVENT, HEAD_REF_FORCE_PUSHED_EVENT, ARCHIVED_EVENT, UNARCHIVED_EVENT])"`
}

// targetNode is the reply to an issueNode or a pullNode.
type targetNode struct {
	targetFields
	pullFields
	TimelineItems *timelinePage[targetItem]
}

// intact reports whether all is there, but perhaps some timeline items.
func (n *targetNode) intact() bool {
	return n != nil && n.Number > 0 && n.TimelineItems != nil && n.Labels != nil && !hasNull(n.Labels.Nodes)
}

func (n *targetNode) unfinished() bool {
	return n != nil && (n.TimelineItems.PageInfo.HasNextPage || n.Labels.PageInfo.HasNextPage)
}

func (n *targetNode) nullItems() (count int) {
	for _, item := range n.TimelineItems.Nodes {
		if item == nil {
			count++
		}
	}
	return count
}

func hasNull[T any](nodes []*T) bool {
	for _, n := range nodes {
		if n == nil {
			return true
		}
	}
	return nodes == nil
}

// snapshot converts a target whose pages have all been gathered into n.
func (n *targetNode) snapshot(kind timeline.TargetType, now time.Time) (timeline.Snapshot, error) {
	s := timeline.Snapshot{
		Target: timeline.Target{
			TargetKey: timeline.TargetKey{Type: kind, Number: n.Number},
			Title:     timeline.Text(n.Title), Author: n.Author.actor(), Status: status(n.State, n.MergedAt), Draft: n.IsDraft,
			CreatedAt: n.CreatedAt, UpdatedAt: n.UpdatedAt, ClosedAt: n.ClosedAt, MergedAt: n.MergedAt,
			BaseBranch: timeline.Text(n.BaseRefName), Head: timeline.Text(n.HeadRefOid), MergedBy: n.MergedBy.actor(),
		},
		Events:       make([]timeline.Event, 0, len(n.TimelineItems.Nodes)),
		StateHistory: timeline.AllStates,
		Settled:      !now.Before(n.UpdatedAt.Add(timeline.Lag)),
	}
	for _, l := range n.Labels.Nodes {
		s.Labels = append(s.Labels, l.label())
	}
	var lastState int64
	for _, item := range n.TimelineItems.Nodes {
		if item == nil {
			continue
		}
		action, state := labelActions[item.Typename], stateActions[item.Typename]
		switch {
		case item.Typename == "TransferredEvent":
			s.MovedInAt = item.CreatedAt
		case item.Typename == "ArchivedEvent" || item.Typename == "UnarchivedEvent":
			s.Confidential = item.Typename == "ArchivedEvent" // only those who may triage see it
		case item.Typename == "ConvertedToDiscussionEvent":
			s.Gone = timeline.Converted
		case item.Typename == "HeadRefForcePushedEvent" && !item.CreatedAt.IsZero():
			s.ForcedPushes = append(s.ForcedPushes, item.CreatedAt)
		case action == "" && state == "":
		case item.ID == "" || item.CreatedAt.IsZero():
			return timeline.Snapshot{}, errGap
		case action != "":
			e := timeline.Event{NodeID: timeline.Text(item.ID), Label: item.Label.label(), Action: action, Actor: item.Actor.actor(), At: item.CreatedAt}
			e.ID, e.Order = item.numbers(s.Through)
			s.Events, s.Through = append(s.Events, e), max(s.Through, e.Order)
		default:
			e := timeline.StateReport{Action: state, Actor: item.Actor.actor(), At: item.CreatedAt}
			e.ID, e.Order = item.numbers(lastState)
			if e.Reason = closeReason(item.StateReason); item.Closer != nil && item.Closer.merged() {
				s.Closers = append(s.Closers, item.Closer.closer(e.ID))
			}
			s.States, lastState = append(s.States, e), max(lastState, e.Order)
		}
	}
	return s, nil
}

var (
	labelActions = map[string]timeline.Action{"LabeledEvent": timeline.Labeled, "UnlabeledEvent": timeline.Unlabeled}
	stateActions = map[string]timeline.Action{
		"ClosedEvent": timeline.Close, "ReopenedEvent": timeline.Reopen, "MergedEvent": timeline.Merge,
		"ConvertToDraftEvent": timeline.Draft, "ReadyForReviewEvent": timeline.Ready,
	}
)

// numbers returns the event's id, and its order given the highest before it. The id agrees
// with the timeline's order, and unlike a position it stays the same when other events vanish.
func (e event) numbers(before int64) (id, order int64) {
	if id = nodeNumber(e.ID); id < 0 {
		return id, before + 1
	}
	return id, id
}
