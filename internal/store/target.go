package store

import (
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"labeltrail/internal/timeline"
)

// RepoID is our number for a repository.
type RepoID int32

// targetID packs a repository, a type and a number. It needs no look-up, and keeps a
// repository's rows together in every index.
type targetID = int64

func idOfTarget(repo RepoID, key timeline.TargetKey) targetID {
	id := int64(repo)<<32 | int64(key.Number)
	if key.Type == timeline.PR {
		id |= 1 << 31
	}
	return id
}

func idsOfTargets(repo RepoID, keys []timeline.TargetKey) []targetID {
	return column(keys, func(k *timeline.TargetKey) targetID { return idOfTarget(repo, *k) })
}

func repoOfTarget(id targetID) RepoID { return RepoID(id >> 32) }

func keyOfTarget(id targetID) timeline.TargetKey {
	key := timeline.TargetKey{Type: timeline.Issue, Number: int(id & timeline.MaxNumber)}
	if id&(1<<31) != 0 {
		key.Type = timeline.PR
	}
	return key
}

// targetRange returns the least and greatest id that a repository's targets can have.
func targetRange(repo RepoID) (first, last targetID) {
	return int64(repo) << 32, int64(repo)<<32 | (1<<32 - 1)
}

// debounce is how long a marked target waits, so that a burst of deliveries costs one read.
const debounce = 2 * time.Second

// targetRecord is a row of lt_targets.
type targetRecord struct {
	id     targetID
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
func queueMakeTargets(b *pgx.Batch, ids []targetID) {
	b.Queue(`
		INSERT INTO lt_targets (id, repo_id, number, type)
		SELECT `+unpackedID+` FROM unnest($1::bigint[]) id
		ON CONFLICT (id) DO UPDATE SET read_failures = 0 WHERE false`, ids)
}

// forUpdate makes queueLoadTargets lock the targets that it finds.
const forUpdate = ` ORDER BY id FOR UPDATE`

func queueLoadTargets(b *pgx.Batch, ids []targetID, lock string, fn func(targetRecord)) {
	t := targetRecord{stored: true}
	var labels []int64
	each(b, `
		SELECT id, title, author_id, author_login, status, confidential, created_at, updated_at, closed_at, merged_at,
		       moved_in_at, gone, gone_at, moved_to, read_began_at, read_labels, read_through, settled_at, marked_at,
		       read_due_at, read_failures, came_with::text
		FROM lt_targets WHERE id = ANY($1)`+lock, []any{ids},
		[]any{
			&t.id, nullText(&t.Title), nullInt(&t.Author.ID), nullText(&t.Author.Login), nullText((*string)(&t.Status)), &t.Confidential,
			nullTime(&t.CreatedAt), nullTime(&t.UpdatedAt), nullTime(&t.ClosedAt), nullTime(&t.MergedAt), nullTime(&t.MovedInAt),
			nullText((*string)(&t.gone)), nullTime(&t.goneAt), nullText(&t.movedTo), nullTime(&t.read.BeganAt), &labels,
			nullInt(&t.read.Through), nullTime(&t.settledAt), nullTime(&t.markedAt), nullTime(&t.dueAt), &t.readFailures, nullText(&t.cameWith),
		},
		func() {
			t.TargetKey = keyOfTarget(t.id)
			t.read.Labels = column(labels, func(id *int64) timeline.LabelID { return timeline.LabelID(*id) })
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
	newTargets = arrays(`id bigint, title text, author_id bigint, author_login text, status text, confidential boolean,
		created_at timestamptz, updated_at timestamptz, closed_at timestamptz, merged_at timestamptz, moved_in_at timestamptz,
		gone text, gone_at timestamptz, moved_to text, read_began_at timestamptz, read_labels text, read_through bigint,
		settled_at timestamptz, marked_at timestamptz, read_due_at timestamptz, read_failures integer, came_with text`)
	insertTargets = `INSERT INTO lt_targets (id, repo_id, number, type, ` + targetColumns + `) SELECT ` + unpackedID + `, ` + targetValues + ` FROM ` + newTargets
	updateTargets = `UPDATE lt_targets t SET (` + targetColumns + `) = (` + targetValues + `) FROM ` + newTargets + ` WHERE t.id = n.id`
)

// lostRace reports whether another transaction was first to make a target. A new target
// has no row to lock, so its key is what keeps two merges of it apart.
func lostRace(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == "lt_targets_pkey"
}

func queueTargets(b *pgx.Batch, sql string, targets []targetRecord) {
	if len(targets) == 0 {
		return
	}
	type T = targetRecord
	times := func(field func(*T) time.Time) []zeronull.Timestamptz {
		return column(targets, func(t *T) zeronull.Timestamptz { return orNull(field(t)) })
	}
	b.Queue(sql,
		column(targets, func(t *T) int64 { return t.id }),
		column(targets, func(t *T) string { return t.Title }),
		column(targets, func(t *T) int64 { return t.Author.ID }),
		column(targets, func(t *T) string { return t.Author.Login }),
		column(targets, func(t *T) string { return string(t.Status) }),
		column(targets, func(t *T) bool { return t.Confidential }),
		times(func(t *T) time.Time { return t.CreatedAt }),
		times(func(t *T) time.Time { return t.UpdatedAt }),
		times(func(t *T) time.Time { return t.ClosedAt }),
		times(func(t *T) time.Time { return t.MergedAt }),
		times(func(t *T) time.Time { return t.MovedInAt }),
		column(targets, func(t *T) string { return string(t.gone) }),
		times(func(t *T) time.Time { return t.goneAt }),
		column(targets, func(t *T) string { return t.movedTo }),
		times(func(t *T) time.Time { return t.read.BeganAt }),
		column(targets, func(t *T) string { return arrayLiteral(t.read.Labels) }),
		column(targets, func(t *T) int64 { return t.read.Through }),
		times(func(t *T) time.Time { return t.settledAt }),
		times(func(t *T) time.Time { return t.markedAt }),
		times(func(t *T) time.Time { return t.dueAt }),
		column(targets, func(t *T) int32 { return t.readFailures }),
		column(targets, func(t *T) string { return t.cameWith }))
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
