package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
)

const (
	rowsPerClaim = 50
	// firstListingWait is how long an add is kept in view while its repository's roles are unknown.
	firstListingWait = 7 * 24 * time.Hour

	notMaintainer query.SignKind = "not_maintainer"
	renamed       query.SignKind = "renamed"
)

// queuedRow is a claimed entry of lt_row_alerts.
type queuedRow struct {
	store.AlertClaim
	waited    time.Duration
	announced []string

	repo        store.Repo
	at          time.Time // zero if the row is gone, provisional again, or a copy
	isAdd       bool
	rolesKnown  bool
	inFirstRead bool
}

func (n *Notifier) lookAtRows(ctx context.Context) error {
	for {
		claimed, err := n.Store.ClaimRowAlerts(ctx, rowsPerClaim, claimFor)
		if err != nil || len(claimed) == 0 {
			return err
		}
		rows, err := n.describeRows(ctx, claimed)
		for _, row := range rows {
			err = errors.Join(err, n.lookAtRow(ctx, row)) // one that fails is due again when its claim ends
		}
		if err != nil || len(claimed) < rowsPerClaim {
			return err
		}
	}
}

// copiedInMove holds for a row e that GitLab copied from another project's issue. A move that
// keeps a group's labels leaves no mark on the new issue, so the merge could not tell.
const copiedInMove = `(e.platform = 'gitlab' AND EXISTS (
	SELECT FROM lt_targets t
	JOIN lt_targets twin ON twin.type = 'issue' AND twin.created_at = t.created_at AND twin.repo_id <> t.repo_id
	JOIN label_events o ON o.target_id = twin.id AND (o."timestamp", o.action, o.label_id) = (e."timestamp", e.action, e.label_id) AND o.seq < e.seq
	WHERE t.id = e.target_id AND t.type = 'issue'))`

func (n *Notifier) describeRows(ctx context.Context, claimed []store.AlertClaim) ([]queuedRow, error) {
	return pg.List(ctx, n.Store.DB, func(row pgx.CollectableRow) (q queuedRow, err error) {
		err = row.Scan(append([]any{&q.Target, &q.ID, &q.Until, &q.waited, &q.announced, pg.NullTime(&q.at), &q.isAdd, &q.rolesKnown, &q.inFirstRead}, q.repo.Fields()...)...)
		return q, err
	}, `
		SELECT a.target_id, a.row_id, a.due_at, greatest(now() - a.queued_at, '0'), a.announced, e."timestamp", e.action IS NOT DISTINCT FROM 'labeled',
		       r.roles_first_listed_at IS NOT NULL, y.last_read_at IS NULL, `+store.RepoColumns+`
		FROM unnest($1::bigint[], $2::bigint[]) c (target_id, row_id)
		JOIN lt_row_alerts a ON (a.target_id, a.row_id, a.due_at) = (c.target_id, c.row_id, $3)
		JOIN lt_repos r ON r.id = lt_target_repo(a.target_id)
		JOIN lt_syncs y ON y.repo_id = r.id
		LEFT JOIN LATERAL (SELECT * FROM label_events e WHERE id = a.row_id AND state <> 'provisional' AND NOT `+copiedInMove+` OFFSET 0) e ON true
		ORDER BY e."timestamp", e.seq`,
		slicex.Map(claimed, func(c *store.AlertClaim) store.TargetID { return c.Target }), slicex.Map(claimed, func(c *store.AlertClaim) int64 { return c.ID }), claimed[0].Until)
}

func (n *Notifier) lookAtRow(ctx context.Context, row queuedRow) error {
	signs, err := n.newSigns(ctx, row)
	if err != nil {
		return err
	}
	ready, again := row.settle(signs)
	for _, s := range ready {
		row.announced = append(row.announced, string(s.Kind))
	}
	var m message
	m.add(ready...)
	return n.commit(ctx, row.repo.ID, m, func(tx pgx.Tx) (bool, error) { return row.End(ctx, tx, again, row.announced) })
}

// newSigns returns the row's signs that pass the filter and have not been announced.
func (n *Notifier) newSigns(ctx context.Context, row queuedRow) ([]query.Sign, error) {
	if row.at.IsZero() {
		return nil, nil
	}
	filter := n.Filter
	filter.Since, filter.Until = row.at, row.at
	page, err := n.Answers.Signs(ctx, query.Scope{Repo: row.repo, Target: store.KeyOf(row.Target)}, filter, query.Page{Limit: query.All.Limit, SkipCounts: true})
	return slices.DeleteFunc(page.Items, func(s query.Sign) bool {
		return s.Kind == renamed || lastEvent(s).ID != row.ID || slices.Contains(row.announced, string(s.Kind))
	}), err
}

// settle returns the signs to announce now, and how soon to look for more; zero for never.
//
// A role that is pending can only turn out higher, since a change gives the higher of the two.
// So an add with no not_maintainer sign will get none, unless no roles are known at all.
func (row queuedRow) settle(signs []query.Sign) (ready []query.Sign, again time.Duration) {
	pending := func(s query.Sign) bool { return s.Kind == notMaintainer && s.IsPending() }
	roleIsPending := slices.ContainsFunc(signs, pending)
	rolesUnknown := row.isAdd && !row.rolesKnown && row.waited < firstListingWait
	switch {
	case row.waited < holdFor && (roleIsPending || (rolesUnknown && row.inFirstRead)):
		return nil, whileHeld(row.waited)
	case roleIsPending || rolesUnknown: // the credential may not list roles, which can last
		again = min(max(row.waited/2, time.Hour), 24*time.Hour)
	}
	return slices.DeleteFunc(signs, pending), again
}
