package query

import (
	"context"
	"fmt"
	"time"

	"labeltrail/internal/pg"

	"github.com/jackc/pgx/v5"
)

// SignKind is a pattern that gaming leaves, and that honest work can leave too.
type SignKind string

// SignKinds is every kind, as the function label_signs spells them.
var SignKinds = []SignKind{"not_maintainer", "own_target", "after_merge", "after_close", "put_back", "renamed", "unconfirmed"}

// Describe says what a sign of this kind is.
func (k SignKind) Describe() string {
	return map[SignKind]string{
		"not_maintainer": "Applied by someone who is not a maintainer today",
		"own_target":     "Applied by the target's own author",
		"after_merge":    "Changed after the merge",
		"after_close":    "Changed after the close",
		"put_back":       "Taken off and put back, with another actor involved",
		"renamed":        "Renamed after it was applied",
		"unconfirmed":    "Seen by webhook, but absent from the timeline",
	}[k]
}

// SignsCaveat goes wherever signs are shown.
const SignsCaveat = "These are leads, not findings: each also has innocent causes. Read the events before you act."

// Sign is a row of the function label_signs, with what stands behind it.
type Sign struct {
	Kind        SignKind     `json:"sign" enum:"not_maintainer,own_target,after_merge,after_close,put_back,renamed,unconfirmed"`
	Description string       `json:"description"`
	LabelName   string       `json:"label_name"`
	ActorID     *string      `json:"actor_github_id"`
	ActorLogin  *string      `json:"actor_login"`
	Timestamp   time.Time    `json:"timestamp"`
	Events      []HistoryRow `json:"events" doc:"The rows behind it, oldest first."`
	Rename      *LabelChange `json:"rename,omitempty"`
	On
}

// SignPage is some signs, newest first.
type SignPage struct {
	Note             string           `json:"note"`
	MaintainersKnown bool             `json:"maintainers_known" doc:"If not, there are no signs of the kind not_maintainer."`
	Counts           map[SignKind]int `json:"counts" doc:"By kind, over all pages and whichever kinds were asked for."`
	Items            []Sign           `json:"items"`
	NextCursor       *string          `json:"next_cursor" doc:"Null on the last page."`
}

// Total is the sum of Counts.
func (p SignPage) Total() (total int) {
	for _, n := range p.Counts {
		total += n
	}
	return total
}

// signRow is a sign as it is first read.
type signRow struct {
	Sign
	rowIDs   []int64
	changeID *int64
	position
}

// Signs returns the signs of gaming in a scope.
func (a *Answers) Signs(ctx context.Context, scope Scope, f Filter, page Page) (SignPage, error) {
	before, err := signCursor.parsePosition(page.Cursor)
	if err != nil {
		return SignPage{}, err
	}
	result := SignPage{Note: SignsCaveat, Counts: map[SignKind]int{}}
	err = a.report(ctx, scope, func(ctx context.Context) error {
		// One snapshot, so that no row behind a sign is merged away before it is read.
		return pgx.BeginTxFunc(ctx, a.db, pg.ReadOnlySnapshot, func(tx pgx.Tx) error {
			found, err := findSigns(ctx, tx, scope, f, before, page.Limit+1, &result)
			if err != nil {
				return err
			}
			if len(found) > page.Limit {
				found = found[:page.Limit]
				result.NextCursor = signCursor.spellPosition(found[page.Limit-1].position)
			}
			result.Items, err = backSigns(ctx, tx, found)
			return err
		})
	})
	if err != nil {
		return SignPage{}, fmt.Errorf("read signs: %w", err)
	}
	return result, nil
}

// findSigns returns the newest signs before a position, and counts all into result.
func findSigns(ctx context.Context, tx pgx.Tx, scope Scope, f Filter, before *position, limit int, result *SignPage) ([]signRow, error) {
	all := newWhere().rows(scope).actions(f).bind(pgx.NamedArgs{"trusted": append([]string{}, f.Trusted...), "kinds": SignKinds, "limit": limit})
	shown := &where{terms: []string{"true"}, args: all.args}
	if len(f.Signs) > 0 {
		shown.add(`sign = ANY (@signs::text[])`, pgx.NamedArgs{"signs": f.Signs})
	}
	if before != nil {
		shown.add(`("timestamp", row_id, tie) < (@at, @seq, @id)`, pgx.NamedArgs{"at": before.at, "seq": before.seq, "id": before.id})
	}
	var found []signRow
	var r signRow
	var count int
	b := &pgx.Batch{}
	pg.Each(b, `SELECT EXISTS (SELECT FROM maintainers WHERE repo_full_name = lower($1))`, []any{scope.Repo.FullName}, []any{&result.MaintainersKnown}, func() {})
	pg.Each(b, `
		WITH signs AS (
			SELECT sign, label_name, actor_github_id, actor_login, "timestamp", target_type, target_number, row_ids, label_change_id, row_id,
			       coalesce(label_change_id, -array_position(@kinds::text[], sign)) AS tie
			FROM label_signs(@trusted) h`+all.String()+`)
		(SELECT 0, * FROM signs`+shown.String()+`ORDER BY "timestamp" DESC, row_id DESC, tie DESC LIMIT @limit)
		UNION ALL
		SELECT count(*), sign, '', NULL, NULL, now(), '', 0, NULL, NULL, 0, 0 FROM signs GROUP BY sign
		ORDER BY "timestamp" DESC, row_id DESC, tie DESC`, []any{all.args},
		[]any{&count, &r.Kind, &r.LabelName, &r.ActorID, &r.ActorLogin, &r.Timestamp, &r.TargetType, &r.TargetNumber, &r.rowIDs, &r.changeID, &r.seq, &r.id},
		func() {
			if count > 0 {
				result.Counts[r.Kind] = count
			} else {
				r.at, r.Description = r.Timestamp, r.Kind.Describe()
				found = append(found, r)
			}
			r = signRow{}
		})
	err := tx.SendBatch(ctx, b).Close()
	return found, err
}

// backSigns gives signs the rows and renames behind them.
func backSigns(ctx context.Context, tx pgx.Tx, found []signRow) ([]Sign, error) {
	var rowIDs []int64
	for _, r := range found {
		rowIDs = append(rowIDs, r.rowIDs...)
	}
	rows, err := pg.List(ctx, tx, pgx.RowToStructByPos[HistoryRow], `SELECT `+historyColumns+` FROM label_history h WHERE id = ANY($1)`, rowIDs)
	if err != nil {
		return nil, err
	}
	changes, err := pg.List(ctx, tx, pgx.RowToStructByPos[LabelChange], `SELECT `+labelChangeColumns+` FROM label_changes WHERE id = ANY($1)`,
		pg.Column(found, func(r *signRow) *int64 { return r.changeID }))
	if err != nil {
		return nil, err
	}
	rowOf, changeOf := map[int64]HistoryRow{}, map[int64]*LabelChange{}
	for _, row := range rows {
		rowOf[row.ID] = row
	}
	for _, change := range changes {
		changeOf[change.ID] = &change
	}
	return pg.Column(found, func(r *signRow) Sign {
		r.Events = pg.Column(r.rowIDs, func(id *int64) HistoryRow { return rowOf[*id] })
		if r.changeID != nil {
			r.Rename = changeOf[*r.changeID]
		}
		return r.Sign
	}), nil
}
