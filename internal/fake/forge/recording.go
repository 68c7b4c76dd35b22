package forge

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"labeltrail/internal/when"
)

const maxRecordedLine = 64 << 20

// recordedTime is a time as people write one: also with a space for the T, +0000 for the
// zone, or no zone for UTC.
type recordedTime struct{ time.Time }

func (t *recordedTime) UnmarshalJSON(text []byte) error {
	if t.Time.UnmarshalJSON(text) == nil { // RFC 3339, or null
		return nil
	}
	// An age such as "3 days ago" falls before 1970 when counted from the zero time, and is refused.
	span, err := when.Parse(string(text), time.Time{})
	if err != nil {
		return &time.ParseError{Value: strings.Trim(string(text), `"`)}
	}
	t.Time = span.First
	return nil
}

type recordedAccount struct {
	ID    int64       `json:"id"`
	Login string      `json:"login"`
	Type  AccountKind `json:"type"`
}

type recordedLabel struct {
	ID     int64  `json:"id"`
	NodeID string `json:"node_id"`
	Name   string `json:"name"`
}

type recordedEvent struct {
	ID        int64            `json:"id"`
	NodeID    string           `json:"node_id"`
	Action    Action           `json:"action"`
	Label     string           `json:"label"`
	LabelID   int64            `json:"label_id"`
	Actor     *recordedAccount `json:"actor"`
	CreatedAt recordedTime     `json:"created_at"`
}

type recordedTarget struct {
	line      int
	Repo      string           `json:"repo"`
	Number    int              `json:"number"`
	Type      TargetType       `json:"type"`
	NodeID    string           `json:"node_id"`
	ID        int64            `json:"id"`
	Author    *recordedAccount `json:"author"`
	CreatedAt recordedTime     `json:"created_at"`
	UpdatedAt recordedTime     `json:"updated_at"`
	ClosedAt  recordedTime     `json:"closed_at"`
	MergedAt  recordedTime     `json:"merged_at"`
	Labels    []recordedLabel  `json:"labels"`
	Events    []recordedEvent  `json:"events"`
	States    []recordedEvent  `json:"states"`
}

func parseRecording(r io.Reader) ([]recordedTarget, error) {
	var targets []recordedTarget
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxRecordedLine)
	n := 0
	for lines.Scan() {
		n++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\xef\xbb\xbf")))
		if len(line) == 0 {
			continue
		}
		t := recordedTarget{line: n}
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, fmt.Errorf("line %d: %w", n, explainJSON(err))
		}
		if err := t.check(); err != nil {
			return nil, fmt.Errorf("line %d: %w", n, err)
		}
		targets = append(targets, t)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: over %d MB; put one issue or pull request on each line", n+1, maxRecordedLine>>20)
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", n+1, err)
	case len(targets) == 0:
		return nil, errors.New("no timelines found; put one issue or pull request on each line, as a JSON object")
	}
	return targets, nil
}

func explainJSON(err error) error {
	if e, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not a time; write it like 2024-07-31T08:14:03Z", e.Value)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
		return fmt.Errorf("%q cannot be a JSON %s; write ids and numbers without quotes, and names with them", e.Field, e.Value)
	}
	return fmt.Errorf("%w; put one whole JSON object on each line", err)
}

func (t *recordedTarget) check() error {
	owner, name, _ := strings.Cut(t.Repo, "/")
	switch {
	case owner == "" || name == "" || strings.ContainsAny(name, "/ "):
		return fmt.Errorf(`"repo" is %q; write it as owner/name`, t.Repo)
	case t.Number <= 0 || t.Number >= 1<<31:
		return errors.New(`"number" is missing or out of range; give the issue's or pull request's number`)
	case t.Type != Issue && t.Type != PR:
		return fmt.Errorf(`"type" is %q; write "issue" or "pr"`, t.Type)
	case t.CreatedAt.IsZero():
		return errors.New(`"created_at" is missing; write it like 2024-07-31T08:14:03Z`)
	case !t.Author.valid():
		return errors.New(`"author" needs an "id" and a "login"; write null if it is unknown`)
	}
	for i, l := range t.Labels {
		if l.ID <= 0 || l.Name == "" {
			return fmt.Errorf(`label %d: give it an "id" and a "name"`, i+1)
		}
	}
	for i, e := range t.Events {
		switch {
		case e.ID <= 0 || e.Label == "" || e.CreatedAt.IsZero():
			return fmt.Errorf(`event %d: give it an "id", a "label" and a "created_at"`, i+1)
		case e.Action != Labeled && e.Action != Unlabeled:
			return fmt.Errorf(`event %d: "action" is %q; write "labeled" or "unlabeled"`, i+1, e.Action)
		case !e.Actor.valid():
			return fmt.Errorf(`event %d: "actor" needs an "id" and a "login"; write null if it is unknown`, i+1)
		case i > 0 && e.CreatedAt.Before(t.Events[i-1].CreatedAt.Time):
			return fmt.Errorf("event %d is older than the one before it; list events oldest first", i+1)
		}
	}
	for i, e := range t.States {
		switch {
		case e.ID <= 0 || e.CreatedAt.IsZero():
			return fmt.Errorf(`state %d: give it an "id" and a "created_at"`, i+1)
		case recordedStates[e.Action] == "":
			return fmt.Errorf(`state %d: "action" is %q; write "closed", "reopened", "merged", "convert_to_draft" or "ready_for_review"`, i+1, e.Action)
		case t.Type == Issue && e.Action != Closed && e.Action != Reopened:
			return fmt.Errorf(`state %d: an issue cannot be %q; write "pr" as its "type"`, i+1, e.Action)
		case !e.Actor.valid():
			return fmt.Errorf(`state %d: "actor" needs an "id" and a "login"; write null if it is unknown`, i+1)
		case i > 0 && e.CreatedAt.Before(t.States[i-1].CreatedAt.Time):
			return fmt.Errorf("state %d is older than the one before it; list states oldest first", i+1)
		}
	}
	return nil
}

func (a *recordedAccount) valid() bool { return a == nil || a.ID > 0 && a.Login != "" }
