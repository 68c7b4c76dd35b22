package store

import (
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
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
	id targetID
	timeline.Target
	gone         timeline.Gone
	goneAt       time.Time
	movedTo      string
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

// queueLockTargets locks targets in id order, making those that are new. ids must be sorted.
func queueLockTargets(b *pgx.Batch, ids []targetID) {
	b.Queue(`
		INSERT INTO lt_targets (id, repo_id, number, type)
		SELECT id, id >> 32, id & 2147483647, CASE WHEN id & 2147483648 = 0 THEN 'issue' ELSE 'pr' END
		FROM unnest($1::bigint[]) id
		ON CONFLICT (id) DO UPDATE SET read_failures = 0 WHERE false`, ids)
}

func queueLoadTargets(b *pgx.Batch, ids []targetID, fn func(targetRecord)) {
	var t targetRecord
	var labels []int64
	each(b, `
		SELECT id, title, author_id, author_login, status, confidential, created_at, updated_at, closed_at, merged_at,
		       moved_in_at, gone, gone_at, moved_to, read_began_at, read_labels, read_through, settled_at, marked_at,
		       read_due_at, read_failures
		FROM lt_targets WHERE id = ANY($1)`, []any{ids},
		[]any{
			&t.id, nullText(&t.Title), nullInt(&t.Author.ID), nullText(&t.Author.Login), nullText((*string)(&t.Status)), &t.Confidential,
			nullTime(&t.CreatedAt), nullTime(&t.UpdatedAt), nullTime(&t.ClosedAt), nullTime(&t.MergedAt), nullTime(&t.MovedInAt),
			nullText((*string)(&t.gone)), nullTime(&t.goneAt), nullText(&t.movedTo), nullTime(&t.read.BeganAt), &labels,
			nullInt(&t.read.Through), nullTime(&t.settledAt), nullTime(&t.markedAt), nullTime(&t.dueAt), &t.readFailures,
		},
		func() {
			t.TargetKey = keyOfTarget(t.id)
			t.read.Labels = column(labels, func(id *int64) timeline.LabelID { return timeline.LabelID(*id) })
			fn(t)
		})
}

func queueSaveTargets(b *pgx.Batch, targets []targetRecord) {
	type T = targetRecord
	times := func(field func(*T) time.Time) []zeronull.Timestamptz {
		return column(targets, func(t *T) zeronull.Timestamptz { return orNull(field(t)) })
	}
	b.Queue(`
		UPDATE lt_targets t SET
			title = nullif(n.title, ''), author_id = nullif(n.author_id, 0), author_login = nullif(n.author_login, ''),
			status = nullif(n.status, ''), confidential = n.confidential, created_at = n.created_at, updated_at = n.updated_at,
			closed_at = n.closed_at, merged_at = n.merged_at, moved_in_at = n.moved_in_at, gone = nullif(n.gone, ''),
			gone_at = n.gone_at, moved_to = nullif(n.moved_to, ''), read_began_at = n.read_began_at,
			read_labels = n.read_labels::bigint[], read_through = n.read_through, settled_at = n.settled_at,
			marked_at = n.marked_at, read_due_at = n.read_due_at, read_failures = n.read_failures
		FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::text[], $5::text[], $6::boolean[], $7::timestamptz[],
		            $8::timestamptz[], $9::timestamptz[], $10::timestamptz[], $11::timestamptz[], $12::text[], $13::timestamptz[],
		            $14::text[], $15::timestamptz[], $16::text[], $17::bigint[], $18::timestamptz[], $19::timestamptz[],
		            $20::timestamptz[], $21::integer[])
			n(id, title, author_id, author_login, status, confidential, created_at, updated_at, closed_at, merged_at,
			  moved_in_at, gone, gone_at, moved_to, read_began_at, read_labels, read_through, settled_at, marked_at,
			  read_due_at, read_failures)
		WHERE t.id = n.id`,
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
		column(targets, func(t *T) int32 { return t.readFailures }))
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
