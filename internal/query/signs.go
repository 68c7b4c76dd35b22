package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"

	"github.com/jackc/pgx/v5"
)

// SignKind is a pattern that gaming leaves, and that honest work can leave too.
type SignKind string

// SignKinds is every kind, as the function label_signs spells them.
var SignKinds = []SignKind{"not_maintainer", "own_target", "after_merge", "after_close", "put_back", "renamed", "unconfirmed"}

// Describe says what a sign of this kind is.
func (k SignKind) Describe() string {
	return map[SignKind]string{
		"not_maintainer": "Applied by someone who had no right to label at the time",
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
	Description string       `json:"description" db:"-"`
	LabelName   string       `json:"label_name"`
	ActorID     *string      `json:"actor_github_id"`
	ActorLogin  *string      `json:"actor_login"`
	Timestamp   time.Time    `json:"timestamp"`
	Events      SignEvents   `json:"events" db:"-" doc:"The rows behind it, oldest first."`
	Rename      *LabelChange `json:"rename,omitempty" db:"-"`
	WithOpening bool         `json:"with_opening" doc:"The label came with the target's opening, as from a template."`
	Standing
	On
}

// SignEvents is the rows behind a sign.
type SignEvents []HistoryRow

func (rows SignEvents) String() string {
	return strings.Join(slicex.Map(rows, func(r *HistoryRow) string {
		return fmt.Sprintf("%s by %s (row %d)", r.Action, *cmp.Or(r.ActorLogin, new("unknown")), r.ID)
	}), ", ")
}

// SignPage is some signs, newest first.
type SignPage struct {
	Note             string           `json:"note"`
	MaintainersKnown bool             `json:"maintainers_known" doc:"If not, there are no signs of the kind not_maintainer."`
	RolesKnown       bool             `json:"roles_known" doc:"If not, actor_role is null, and not_maintainer goes by today's maintainers."`
	Counts           map[SignKind]int `json:"counts,omitzero" doc:"By kind, over all pages and whichever kinds were asked for. Left out with counts=false."`
	List[Sign]
	PrevCursor *string `json:"prev_cursor" doc:"Gives the newer signs. Null on the first page."`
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
	RowIDs     []int64
	ChangeID   *int64
	RowID, Tie int64
}

func (r signRow) position() position { return position{r.Timestamp, r.RowID, r.Tie} }

var signTies = [2]string{`h.row_id`, `coalesce(h.label_change_id, -array_position(@kinds::text[], h.sign))`}

// whereSigns filters label_signs, but for the kind.
func (q *question) whereSigns() *where {
	w := q.narrowAnyLabelsActions(newWhere().hideConfidential(q.scope))
	if len(q.Labels)+len(q.Globs) > 0 {
		w.add(`(`+q.labelTerm(w, `h.label_name`)+` OR h.label_change_id IN (
			SELECT id FROM lt_label_changes WHERE `+q.labelTerm(w, `old_name`)+` OR `+q.labelTerm(w, `new_name`)+`))`, nil)
	}
	w.add(w.named(q.repos, q.scope), nil)
	q.countTransfersOnce(w)
	if len(q.Trusted) > 0 {
		w.add(`(`+q.trusted.includeActor(w)+`) IS NOT TRUE`, nil)
	}
	if q.Opening != nil {
		w.add(`h.with_opening = `+w.arg(*q.Opening), nil)
	}
	return w
}

func (q *question) signs() statement[signRow] {
	w := q.whereSigns().bind(pgx.NamedArgs{"kinds": SignKinds})
	if len(q.Signs) > 0 {
		w.add(`h.sign = ANY (`+w.arg(q.Signs)+`::text[])`, nil)
	}
	return statement[signRow]{`
		SELECT sign, label_name, actor_github_id, actor_login, "timestamp", with_opening, ` + standingColumns + `, ` + onColumns + `,
		       row_ids, label_change_id, ` + signTies[0] + `, ` + signTies[1] + `
		FROM label_signs() h`, w, backwards.orderBy(signTies)}
}

// Signs returns the signs of gaming in a scope. It takes either of a page's cursors.
func (a *Answers) Signs(ctx context.Context, scope Scope, f Filter, page Page) (result SignPage, err error) {
	way := backwards
	from, err := signCursor.parsePosition(page.Cursor)
	if err != nil {
		way = forwards
		if from, err = newerSignCursor.parsePosition(page.Cursor); err != nil {
			return SignPage{}, err
		}
	}
	err = a.ask(ctx, scope, f, func(ctx context.Context, q *question) (err error) {
		if result, err = q.summariseSigns(ctx, page.SkipCounts); err != nil {
			return err
		}
		found, err := pageByTime(ctx, q, q.signs(), signTies, way, from, page.Limit+1)
		if err != nil {
			return err
		}
		older, newer := len(found) > page.Limit, from != nil
		if found = found[:min(len(found), page.Limit)]; way == forwards {
			slices.Reverse(found)
			older, newer = newer, older
		}
		if len(found) > 0 && older {
			result.NextCursor = signCursor.spellPosition(found[len(found)-1].position())
		}
		if len(found) > 0 && newer {
			result.PrevCursor = newerSignCursor.spellPosition(found[0].position())
		}
		result.Items, err = q.withEvents(ctx, found)
		return err
	})
	return result, err
}

// StreamSigns is Signs for all pages.
func (a *Answers) StreamSigns(ctx context.Context, scope Scope, f Filter, emit Emit[SignPage, Sign]) error {
	return a.askToStream(ctx, scope, f, func(ctx context.Context, q *question) error {
		result, err := q.summariseSigns(ctx, false)
		if err != nil {
			return err
		}
		return q.signs().stream(ctx, q, func(found []signRow) error {
			items, err := q.withEvents(ctx, found)
			if err != nil {
				return err
			}
			return emit(result, items)
		})
	})
}

// summariseSigns returns what all the pages have in common.
func (q *question) summariseSigns(ctx context.Context, skipCounts bool) (SignPage, error) {
	repos, err := q.unlistedRepos(ctx)
	if err != nil {
		return SignPage{}, err
	}
	blind := slices.DeleteFunc(slices.Clone(repos), func(r unlisted) bool { return r.HasMaintainers })
	result := SignPage{Note: SignsCaveat, RolesKnown: len(repos) == 0, MaintainersKnown: len(blind) == 0}
	q.warnUnlisted(blind, "nobody there is shown as not_maintainer")
	q.warnUnlisted(slices.DeleteFunc(repos, func(r unlisted) bool { return !r.HasMaintainers }), "not_maintainer goes by today's maintainers there")
	if result.Notes = q.Notes; skipCounts {
		return result, nil
	}
	var kind SignKind
	var count int
	w, b := q.whereSigns(), &pgx.Batch{}
	result.Counts = map[SignKind]int{}
	pg.Each(b, `SELECT sign, count(*) FROM label_signs() h`+w.String()+`GROUP BY sign`, []any{w.args}, []any{&kind, &count}, func() { result.Counts[kind] = count })
	return result, q.tx.SendBatch(ctx, b).Close()
}

// withEvents gives signs the rows and renames behind them.
func (q *question) withEvents(ctx context.Context, found []signRow) ([]Sign, error) {
	var rowIDs []int64
	for _, r := range found {
		rowIDs = append(rowIDs, r.RowIDs...)
	}
	rows, err := pg.List(ctx, q.tx, pgx.RowToStructByPos[HistoryRow], `SELECT `+historyColumns+` FROM label_history h WHERE h.id = ANY($1)`, rowIDs)
	if err != nil {
		return nil, err
	}
	changes, err := pg.List(ctx, q.tx, pgx.RowToStructByPos[LabelChange], `SELECT `+labelChangeColumns+` FROM label_changes WHERE id = ANY($1)`,
		slicex.Map(found, func(r *signRow) *int64 { return r.ChangeID }))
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
	return slicex.Map(found, func(r *signRow) Sign {
		r.Description = r.Kind.Describe()
		r.Events = slicex.Map(r.RowIDs, func(id *int64) HistoryRow { return rowOf[*id] })
		if r.ChangeID != nil {
			r.Rename = changeOf[*r.ChangeID]
		}
		return r.Sign
	}), nil
}
