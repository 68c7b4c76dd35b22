package store

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// targetRow is a row of lt_targets.
type targetRow struct {
	reconcile.Record
	read timeline.Read // BeganAt is zero before any
	// The parts of the Record that are stored as text.
	readLabels, cameWith, observations, earlierCloses, heads, forcedPushes string

	rules        int64 // the reconcile.Version that derived the rest; zero if none has
	life         timeline.Life
	closedDuring string // life.Closed
}

var targetsTable = newTable(tableSpec[targetRow]{
	name: "lt_targets", target: "id",
	implied: map[string]string{
		"repo_id": "lt_target_repo(n.target)", "number": "lt_target_number(n.target)", "type": "lt_target_type(n.target)",
	},
	rest: slices.Concat(
		[]column[targetRow]{
			timestamp("updated_at", func(t *targetRow) *time.Time { return &t.UpdatedAt }),
			timestamp("marked_at", func(t *targetRow) *time.Time { return &t.MarkedAt }),
			timestamp("read_due_at", func(t *targetRow) *time.Time { return &t.DueAt }),
			nullText("title", func(t *targetRow) *string { return &t.Title }),
			nullText("status", func(t *targetRow) *string { return (*string)(&t.Status) }),
			boolean("draft", func(t *targetRow) *bool { return &t.Draft }),
			boolean("confidential", func(t *targetRow) *bool { return &t.Confidential }),
			timestamp("created_at", func(t *targetRow) *time.Time { return &t.CreatedAt }),
			bigint("read_failures", func(t *targetRow) *int64 { return &t.Failures }),
			nullBigint("rules", func(t *targetRow) *int64 { return &t.rules }),
			nullText("derived_status", func(t *targetRow) *string { return (*string)(&t.life.Status) }),
			boolean("derived_draft", func(t *targetRow) *bool { return &t.life.Draft }),
		},
		actorColumns("author", func(t *targetRow) *timeline.Actor { return &t.Author }),
		[]column[targetRow]{
			nullText("head", func(t *targetRow) *string { return &t.Head }),
			nullText("base_branch", func(t *targetRow) *string { return &t.BaseBranch }),
			timestamp("settled_at", func(t *targetRow) *time.Time { return &t.SettledAt }),
			timestamp("read_began_at", func(t *targetRow) *time.Time { return &t.read.BeganAt }),
			nullText("read_labels", func(t *targetRow) *string { return &t.readLabels }).cast("bigint[]"),
			nullBigint("read_through", func(t *targetRow) *int64 { return &t.read.Through }),
			nullText("read_states", func(t *targetRow) *string { return (*string)(&t.read.States) }),
			timestamp("details_read_at", func(t *targetRow) *time.Time { return &t.DetailsReadAt }),
			nullText("heads", func(t *targetRow) *string { return &t.heads }).cast("jsonb"),
			timestamp("closed_at", func(t *targetRow) *time.Time { return &t.ClosedAt }),
			timestamp("merged_at", func(t *targetRow) *time.Time { return &t.MergedAt }),
			timestamp("derived_closed_at", func(t *targetRow) *time.Time { return &t.life.ClosedAt }),
			timestamp("derived_merged_at", func(t *targetRow) *time.Time { return &t.life.MergedAt }),
			nullText("closed_during", func(t *targetRow) *string { return &t.closedDuring }).cast("tstzmultirange"),
		},
		actorColumns("merged_by", func(t *targetRow) *timeline.Actor { return &t.MergedBy }),
		actorColumns("derived_merged_by", func(t *targetRow) *timeline.Actor { return &t.life.MergedBy }),
		[]column[targetRow]{
			nullText("forced_pushes", func(t *targetRow) *string { return &t.forcedPushes }).cast("jsonb"),
			nullText("earlier_closes", func(t *targetRow) *string { return &t.earlierCloses }).cast("jsonb"),
			timestamp("moved_in_at", func(t *targetRow) *time.Time { return &t.MovedInAt }),
			nullText("came_with", func(t *targetRow) *string { return &t.cameWith }).cast("jsonb"),
			nullText("gone", func(t *targetRow) *string { return (*string)(&t.Gone) }),
			timestamp("gone_at", func(t *targetRow) *time.Time { return &t.GoneAt }),
			timestamp("hidden_at", func(t *targetRow) *time.Time { return &t.HiddenAt }),
			nullText("moved_to", func(t *targetRow) *string { return &t.MovedTo }),
			nullText("observations", func(t *targetRow) *string { return &t.observations }).cast("jsonb"),
		},
	),
})

// forUpdate locks the targets that a load finds.
const forUpdate = ` ORDER BY id FOR UPDATE`

// decode fills in the parts of the Record that are stored as text.
func (t *targetRow) decode() error {
	if !t.read.BeganAt.IsZero() {
		t.Read = new(t.read)
		if err := fromJSON(arrayAsJSON.Replace(t.readLabels), &t.Read.Labels); err != nil {
			return err
		}
	}
	return errors.Join(fromJSON(t.cameWith, &t.CameWith), fromJSON(t.observations, &t.Observations), fromJSON(t.earlierCloses, &t.EarlierCloses),
		fromJSON(t.heads, &t.Heads), fromJSON(t.forcedPushes, &t.ForcedPushes))
}

// encode is the reverse of decode, for a target whose life has just been derived.
func (t *targetRow) encode(life timeline.Life) {
	t.encodeRecord()
	t.rules, t.life, t.closedDuring = reconcile.Version, life, multirange(life.Closed)
}

func (t *targetRow) encodeRecord() {
	if t.Read != nil {
		t.read, t.readLabels = *t.Read, jsonAsArray.Replace(toJSON(t.Read.Labels))
	}
	t.cameWith, t.observations, t.earlierCloses = toJSON(t.CameWith), toJSON(t.Observations), toJSON(t.EarlierCloses)
	t.heads, t.forcedPushes = toJSON(t.Heads), toJSON(t.ForcedPushes)
}

// storedRow returns the row as it was loaded, or nil for a new target. It is decoded and encoded
// again, since PostgreSQL spells JSON in its own way.
func (t *targetState) storedRow() *targetRow {
	if !t.stored {
		return nil
	}
	if t.loaded.decode() == nil {
		t.loaded.encodeRecord()
	}
	return &t.loaded
}

// An array of numbers differs between JSON and PostgreSQL only in its brackets.
var arrayAsJSON, jsonAsArray = strings.NewReplacer("{", "[", "}", "]"), strings.NewReplacer("[", "{", "]", "}")

func fromJSON[T any](text string, into *T) error {
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), into)
}

// toJSON returns "" for nil.
func toJSON[T any](v T) string {
	text, _ := json.Marshal(v) // numbers, strings and storable times cannot fail
	return strings.TrimSuffix(string(text), "null")
}

// multirange spells periods as PostgreSQL prints them in UTC, or returns "" for none.
func multirange(periods []timeline.Period) string {
	if len(periods) == 0 {
		return ""
	}
	bound := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(`"2006-01-02 15:04:05.999999-07"`)
	}
	return "{" + strings.Join(slicex.Map(periods, func(p *timeline.Period) string { return "[" + bound(p.From) + "," + bound(p.Until) + ")" }), ",") + "}"
}

// unpackedID gives lt_targets' id, repo_id, number and type.
const unpackedID = `id, lt_target_repo(id), lt_target_number(id), lt_target_type(id)`

// queueMakeTargets locks targets in id order, making those that are new. ids must be sorted.
func queueMakeTargets(b *pgx.Batch, ids []TargetID) {
	b.Queue(`
		INSERT INTO lt_targets (id, repo_id, number, type)
		SELECT `+unpackedID+` FROM unnest($1::bigint[]) id
		ON CONFLICT (id) DO UPDATE SET read_failures = 0 WHERE false`, ids)
}
