package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/judge"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// This file gathers what payouts and audits both rest on. Package judge decides on it.

// MaxLines bounds a statement, which is sorted and summed in memory.
const MaxLines = 20_000

// maxKeptLabels allows for an audit, whose lines have several labels each.
const maxKeptLabels = 4 * MaxLines

var errTooManyLines = invalid("a statement holds at most %d lines: ask about a shorter period, or fewer repositories", MaxLines)

// Statements gives payouts and audits.
type Statements struct {
	answers *Answers
	hosts   provider.Hosts
}

// Statements returns the statements, whose lines link to targets on some hosts.
func (a *Answers) Statements(hosts provider.Hosts) Statements { return Statements{a, hosts} }

// ask is Answers.ask, with the labels in the rules looked up like the filter's own. Each
// label goes by its name at the merge or close.
func (s Statements) ask(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	f.Labels = slices.Concat(f.Labels, f.labels())
	return s.answers.ask(ctx, scope, f, func(ctx context.Context, q *question) error {
		if _, err := q.tx.Exec(ctx, byLookUps); err != nil {
			return err
		}
		unlisted, err := q.unlistedRepos(ctx)
		if err != nil {
			return err
		}
		if len(f.Labels)+len(f.Globs) > len(f.Forbid) {
			q.warnUnlisted(unlisted, "nobody there is known to have had the right to label")
		}
		if err := q.warnOfOldReads(ctx); err != nil {
			return fmt.Errorf("find what an older release read: %w", err)
		}
		return fn(ctx, q)
	})
}

// warnOfOldReads is for the time after an upgrade, until the targets have been read again.
func (q *question) warnOfOldReads(ctx context.Context) error {
	w := q.whereTargets()
	if !q.scope.IsTarget() {
		w.add(`h.closed_at IS NOT NULL`, nil).period(`h.closed_at`, q.Period)
	}
	repos, err := pg.List(ctx, q.tx, pgx.RowTo[string], `
		SELECT DISTINCT h.repo_full_name FROM label_targets h JOIN lt_targets t ON t.id = h.target_id`+
		w.and(`t.details_read_at IS NULL AND t.read_began_at IS NOT NULL AND t.gone IS NULL AND t.hidden_at IS NULL`)+`ORDER BY 1`, w.args)
	if len(repos) > 0 {
		q.warnf("the branches, mergers, pushes and closers of %s have not all been read yet: wait for the server's read, or run `labeltrail backfill --full`", someOf(repos))
	}
	return err
}

// asked writes a question out. One with no end gets that of what has been read, or of its
// last line, so that asking it again gives no later lines.
func (s Statements) asked(kind judge.Kind, q *question, f Filter, lastLine time.Time) judge.Question {
	asked := judge.Question{
		Kind: kind, Scope: q.scope.Name(), Zone: f.Zone().String(), Type: f.Type, Labels: f.Labels, Globs: f.Globs,
		Amounts: slicex.Map(f.Amounts, (*judge.GivenPrice).String), Require: f.Require, Forbid: f.Forbid,
		Branches: f.Branches, Trusted: f.Trusted, Allow: f.Allow,
	}
	if !f.Since.IsZero() {
		asked.Since = &f.Since
	}
	switch {
	case !f.Until.IsZero():
		asked.Until = &f.Until
	case !q.scope.IsTarget():
		asked.Until = new(slices.MaxFunc([]time.Time{*cmp.Or(q.ReadThrough, new(time.Now())), lastLine, f.Since}, time.Time.Compare))
	}
	if q.scope.IsTarget() {
		mark := "#"
		if q.scope.Target.Type == timeline.PR {
			mark = s.hosts.Site(q.scope.Repo.Platform).PullMark
		}
		asked.Scope += fmt.Sprint(mark, q.scope.Target.Number)
	}
	return asked
}

// StatementNotes is Notes with its warnings written out even if there are none.
type StatementNotes struct {
	Notes
	Written []string `json:"warnings" doc:"Why the statement may be incomplete, or not the one meant."`
}

func (q *question) statementNotes() StatementNotes {
	return StatementNotes{q.Notes, append([]string{}, q.Warnings...)}
}

// labelAt is a label on a target at one of its moments.
type labelAt struct {
	judge.Label
	target   store.TargetID
	closeSeq int64 // which of an issue's closes
	asOf     *time.Time
	nextName *string // if its name was changing, the one that it may have had already
}

// mayBeNamed reports whether the label had, or may have had, a name that fits.
func (l labelAt) mayBeNamed(fits func(string) bool) bool {
	return fits(l.Name) || (l.nextName != nil && fits(*l.nextName))
}

// The relations that labelsAt reads, beside atEachClose.
const (
	atMerge   = `(SELECT *, 0 AS close_seq FROM labels_at_merge)`
	atPresent = `(SELECT *, 0 AS close_seq, NULL::timestamptz AS as_of, label_name AS label_name_as_of, 'observed' AS label_name_basis, false AS estimated
		FROM present_labels WHERE label_id IS NOT NULL)`
)

// labelsAt returns those of a relation's labels that keep accepts. Names are compared here, so
// that one rule also serves for a pull request or issue outside the scope.
func (q *question) labelsAt(ctx context.Context, from string, w *where, keep func(labelAt) bool) (kept []labelAt, err error) {
	trusted := q.trusted.includeActor(w)
	rows, err := q.tx.Query(ctx, `
		SELECT h.target_id, h.close_seq, h.as_of, h.label_id::text, h.label_name_as_of, h.label_name_then, h.label_name_basis, h.color,
		       h.actor_github_id, h.actor_login, `+standingColumns+`, (`+trusted+`) IS TRUE, h.applied_at,
		       (SELECT github_node_id FROM label_events WHERE id = h.row_id), h.state, h.estimated, h.pushed_since,
		       CASE WHEN h.label_name_basis = 'changing' THEN (
		           SELECT value FROM lt_periods WHERE (repo_id, fact, subject) = (h.repo_id, 'label_name', h.label_id) AND valid_from > h.as_of
		           ORDER BY valid_from LIMIT 1) END
		FROM `+from+` h`+w.String(), w.args)
	if err != nil {
		return nil, err
	}
	var l labelAt
	_, err = pgx.ForEachRow(rows, []any{
		&l.target, &l.closeSeq, &l.asOf, &l.ID, &l.Name, &l.NameThen, &l.NameBasis, &l.Color, &l.ActorID, &l.ActorLogin, &l.Role, &l.RoleBasis,
		&l.Trusted, &l.AppliedAt, &l.NodeID, &l.State, &l.Estimated, &l.PushedSince, &l.nextName,
	}, func() error {
		if keep(l) {
			kept = append(kept, l)
		}
		if len(kept) > maxKeptLabels {
			return errTooManyLines
		}
		return nil
	})
	slices.SortStableFunc(kept, func(a, b labelAt) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return kept, err
}

// ofTargets is the condition for some targets, wherever they are, as far as the caller may see them.
func (q *question) ofTargets(ids []store.TargetID) *where {
	w := newWhere()
	w.add(`h.target_id = ANY (`+w.arg(ids)+`::bigint[])`, nil)
	if q.scope.PublicOnly {
		w.add(`h.repo_id IN (SELECT id FROM lt_repos WHERE NOT private) AND NOT EXISTS (SELECT FROM lt_targets t WHERE t.id = h.target_id AND `+withheld+`)`, nil)
	}
	return w
}

// described is a target as a line describes it. Pull is only a pull request's.
type described struct {
	judge.Target
	Pull   judge.Pull
	repo   timeline.Repo
	unread bool // no read has shown its details, or the merge that it has had
}

// describe returns some targets. A pull request's AsOf is its merge.
func (s Statements) describe(ctx context.Context, q *question, ids []store.TargetID) (map[store.TargetID]described, error) {
	all := make(map[store.TargetID]described, len(ids))
	var id store.TargetID
	var d described
	b := &pgx.Batch{}
	pg.Each(b, `
		SELECT t.id, t.type, t.number, r.full_name, r.host, r.platform, r.provider_id, t.title, t.derived_merged_at,
		       t.author_id::text, t.author_login, t.derived_merged_by_id::text, t.derived_merged_by_login, t.base_branch, b.value, t.read_began_at,
		       t.details_read_at IS NULL OR (t.derived_merged_at IS NOT NULL AND NOT EXISTS (
		           SELECT FROM lt_state_changes WHERE target_id = t.id AND action = 'merged' AND state = 'confirmed'))
		FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id
		LEFT JOIN lt_periods b ON lt_is_period_of(b, r.id, 'default_branch', 0, t.derived_merged_at)
		WHERE t.id = ANY ($1)`, []any{ids}, []any{
		&id, &d.Type, &d.Number, &d.repo.FullName, &d.repo.Host, &d.repo.Platform, pg.NullInt(&d.repo.ID), &d.Title, &d.AsOf,
		&d.Pull.Author.ID, &d.Pull.Author.Login, &d.Pull.MergedBy.ID, &d.Pull.MergedBy.Login,
		pg.NullText(&d.Pull.BaseBranch), pg.NullText(&d.Pull.DefaultBranch), pg.NullTime(&d.Pull.ReadAt), &d.unread,
	}, func() {
		d.Repo, d.Host, d.RepoID = d.repo.FullName, d.repo.Host, d.repo.ID
		d.URL = s.hosts.TargetURL(d.repo, timeline.TargetKey{Type: d.Type, Number: d.Number})
		all[id] = d
	})
	return all, q.tx.SendBatch(ctx, b).Close()
}

// anchorOf returns the moment at which a statement looks at one target, or at a wider scope's pull requests.
func anchorOf(scope Scope) when.Anchor {
	if scope.Target.Type == timeline.Issue {
		return when.Closed
	}
	return when.Merged
}

// checkEnded refuses one target that has no merge or close to be judged at. An open issue may
// have been closed at the end of a period.
func (s Statements) checkEnded(ctx context.Context, scope Scope, f Filter) error {
	anchor := anchorOf(scope)
	if !scope.IsTarget() || (anchor == when.Closed && !f.Until.IsZero()) {
		return nil
	}
	info, err := s.answers.Target(ctx, scope)
	if err != nil || info.Moment(anchor) != nil {
		return err
	}
	return invalid("%s is not known to have been %s, so there is nothing to judge: if it has been, run `labeltrail backfill %s`", scope, anchor, scope.Repo.FullName)
}

func laterOf(t time.Time, other *time.Time) time.Time {
	if other != nil && other.After(t) {
		return *other
	}
	return t
}
