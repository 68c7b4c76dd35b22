package store

import (
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// RepoID is our number for a repository.
type RepoID int32

// TargetID packs a repository, a type and a number. It needs no look-up, and keeps a
// repository's rows together in every index.
type TargetID = int64

// TargetIDOf returns a target's id.
func TargetIDOf(repo RepoID, key timeline.TargetKey) TargetID {
	id := int64(repo)<<32 | int64(key.Number)
	if key.Type == timeline.PR {
		id |= 1 << 31
	}
	return id
}

// TargetIDs returns the ids of some of a repository's targets.
func TargetIDs(repo RepoID, keys []timeline.TargetKey) []TargetID {
	return pg.Column(keys, func(k *timeline.TargetKey) TargetID { return TargetIDOf(repo, *k) })
}

func repoOfTarget(id TargetID) RepoID { return RepoID(id >> 32) }

// KeyOf unpacks a target's id.
func KeyOf(id TargetID) timeline.TargetKey {
	key := timeline.TargetKey{Type: timeline.Issue, Number: int(id & timeline.MaxNumber)}
	if id&(1<<31) != 0 {
		key.Type = timeline.PR
	}
	return key
}

// TargetRange returns the least and greatest id that a repository's targets can have.
func TargetRange(repo RepoID) (first, last TargetID) {
	return int64(repo) << 32, int64(repo)<<32 | (1<<32 - 1)
}

// debounce is how long a marked target waits, so that a burst of deliveries costs one read.
const debounce = 2 * time.Second

// targetRecord is a row of lt_targets.
type targetRecord struct {
	id     TargetID
	stored bool
	timeline.Target
	gone         timeline.Gone
	goneAt       time.Time
	movedTo      string
	cameWith     string        // JSON
	read         timeline.Read // BeganAt is zero before any
	settledAt    time.Time
	markedAt     time.Time
	dueAt        time.Time
	readFailures int32
}

// mark asks for a read that begins after now.
func (t *targetRecord) mark(now time.Time, delay time.Duration) {
	if now.After(t.markedAt) {
		t.markedAt = now
	}
	t.dueBy(now.Add(delay))
}

func (t *targetRecord) dueBy(at time.Time) {
	if !at.IsZero() && (t.dueAt.IsZero() || at.Before(t.dueAt)) {
		t.dueAt = at
	}
}

// setGone keeps the first time, and the best reason, for a target's going.
func (t *targetRecord) setGone(gone timeline.Gone, now time.Time) {
	if t.gone == "" {
		t.goneAt = now
	}
	if t.gone == "" || t.gone == timeline.Missing {
		t.gone = gone
	}
}

// unpackedID gives lt_targets' id, repo_id, number and type.
const unpackedID = `id, id >> 32, id & 2147483647, CASE WHEN id & 2147483648 = 0 THEN 'issue' ELSE 'pr' END`

// queueMakeTargets locks targets in id order, making those that are new. ids must be sorted.
func queueMakeTargets(b *pgx.Batch, ids []TargetID) {
	b.Queue(`
		INSERT INTO lt_targets (id, repo_id, number, type)
		SELECT `+unpackedID+` FROM unnest($1::bigint[]) id
		ON CONFLICT (id) DO UPDATE SET read_failures = 0 WHERE false`, ids)
}

// forUpdate makes queueLoadTargets lock the targets that it finds.
const forUpdate = ` ORDER BY id FOR UPDATE`

func queueLoadTargets(b *pgx.Batch, ids []TargetID, lock string, fn func(targetRecord)) {
	t := targetRecord{stored: true}
	var labels []int64
	pg.Each(b, `
		SELECT id, title, author_id, author_login, status, confidential, created_at, updated_at, closed_at, merged_at,
		       moved_in_at, gone, gone_at, moved_to, read_began_at, read_labels, read_through, settled_at, marked_at,
		       read_due_at, read_failures, came_with::text
		FROM lt_targets WHERE id = ANY($1)`+lock, []any{ids},
		[]any{
			&t.id, pg.NullText(&t.Title), pg.NullInt(&t.Author.ID), pg.NullText(&t.Author.Login), pg.NullText((*string)(&t.Status)), &t.Confidential,
			pg.NullTime(&t.CreatedAt), pg.NullTime(&t.UpdatedAt), pg.NullTime(&t.ClosedAt), pg.NullTime(&t.MergedAt), pg.NullTime(&t.MovedInAt),
			pg.NullText((*string)(&t.gone)), pg.NullTime(&t.goneAt), pg.NullText(&t.movedTo), pg.NullTime(&t.read.BeganAt), &labels,
			pg.NullInt(&t.read.Through), pg.NullTime(&t.settledAt), pg.NullTime(&t.markedAt), pg.NullTime(&t.dueAt), &t.readFailures, pg.NullText(&t.cameWith),
		},
		func() {
			t.TargetKey = KeyOf(t.id)
			t.read.Labels = pg.Column(labels, func(id *int64) timeline.LabelID { return timeline.LabelID(*id) })
			fn(t)
		})
}

const (
	targetColumns = `title, author_id, author_login, status, confidential, created_at, updated_at, closed_at, merged_at,
		moved_in_at, gone, gone_at, moved_to, read_began_at, read_labels, read_through, settled_at, marked_at, read_due_at, read_failures, came_with`
	targetValues = `nullif(n.title, ''), nullif(n.author_id, 0), nullif(n.author_login, ''), nullif(n.status, ''), n.confidential,
		n.created_at, n.updated_at, n.closed_at, n.merged_at, n.moved_in_at, nullif(n.gone, ''), n.gone_at, nullif(n.moved_to, ''),
		n.read_began_at, n.read_labels::bigint[], n.read_through, n.settled_at, n.marked_at, n.read_due_at, n.read_failures,
		nullif(n.came_with, '')::jsonb`
)

var (
	newTargets = pg.Arrays(`id bigint, title text, author_id bigint, author_login text, status text, confidential boolean,
		created_at timestamptz, updated_at timestamptz, closed_at timestamptz, merged_at timestamptz, moved_in_at timestamptz,
		gone text, gone_at timestamptz, moved_to text, read_began_at timestamptz, read_labels text, read_through bigint,
		settled_at timestamptz, marked_at timestamptz, read_due_at timestamptz, read_failures integer, came_with text`)
	insertTargets = `INSERT INTO lt_targets (id, repo_id, number, type, ` + targetColumns + `) SELECT ` + unpackedID + `, ` + targetValues + ` FROM ` + newTargets
	updateTargets = `UPDATE lt_targets t SET (` + targetColumns + `) = (` + targetValues + `) FROM ` + newTargets + ` WHERE t.id = n.id`
)

func queueTargets(b *pgx.Batch, sql string, targets []targetRecord) {
	if len(targets) == 0 {
		return
	}
	type T = targetRecord
	times := func(field func(*T) time.Time) []zeronull.Timestamptz {
		return pg.Column(targets, func(t *T) zeronull.Timestamptz { return pg.OrNull(field(t)) })
	}
	b.Queue(sql,
		pg.Column(targets, func(t *T) int64 { return t.id }),
		pg.Column(targets, func(t *T) string { return t.Title }),
		pg.Column(targets, func(t *T) int64 { return t.Author.ID }),
		pg.Column(targets, func(t *T) string { return t.Author.Login }),
		pg.Column(targets, func(t *T) string { return string(t.Status) }),
		pg.Column(targets, func(t *T) bool { return t.Confidential }),
		times(func(t *T) time.Time { return t.CreatedAt }),
		times(func(t *T) time.Time { return t.UpdatedAt }),
		times(func(t *T) time.Time { return t.ClosedAt }),
		times(func(t *T) time.Time { return t.MergedAt }),
		times(func(t *T) time.Time { return t.MovedInAt }),
		pg.Column(targets, func(t *T) string { return string(t.gone) }),
		times(func(t *T) time.Time { return t.goneAt }),
		pg.Column(targets, func(t *T) string { return t.movedTo }),
		times(func(t *T) time.Time { return t.read.BeganAt }),
		pg.Column(targets, func(t *T) string { return arrayLiteral(t.read.Labels) }),
		pg.Column(targets, func(t *T) int64 { return t.read.Through }),
		times(func(t *T) time.Time { return t.settledAt }),
		times(func(t *T) time.Time { return t.markedAt }),
		times(func(t *T) time.Time { return t.dueAt }),
		pg.Column(targets, func(t *T) int32 { return t.readFailures }),
		pg.Column(targets, func(t *T) string { return t.cameWith }))
}

// arrayLiteral spells ids as text, since unnest would flatten an array of arrays.
func arrayLiteral(ids []timeline.LabelID) string {
	text := []byte{'{'}
	for i, id := range ids {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(id), 10)
	}
	return string(append(text, '}'))
}
