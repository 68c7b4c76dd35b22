package query

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/judge"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Audit gives each merged pull request a verdict.
type Audit struct {
	judge.Audit
	StatementNotes
}

// Rows implements Summary.
func (a Audit) Rows() iter.Seq[judge.AuditLine] { return slices.Values(a.Items) }

// ErrNoRule refuses an audit that everything would pass.
var ErrNoRule = invalid("say what a merge needs, with require or forbid, as in --require approved --forbid do-not-merge")

// Audit judges each pull request at its merge, or the scope's one as it is now if that is open.
func (s Statements) Audit(ctx context.Context, scope Scope, f Filter) (result Audit, err error) {
	if err := f.checkAllow(judge.AuditKind, judge.AuditReasons); err != nil {
		return Audit{}, err
	}
	if len(f.Require)+len(f.Forbid) == 0 {
		return Audit{}, ErrNoRule
	}
	if f.At, err = s.auditMoment(ctx, scope, f); err != nil {
		return Audit{}, err
	}
	err = s.ask(ctx, scope, f, func(ctx context.Context, q *question) error {
		merges, err := s.merges(ctx, q)
		if err == nil && f.At.IsPresent() {
			err = q.warnUnlessCurrent(ctx)
		}
		var last time.Time
		for _, m := range merges {
			last = laterOf(last, m.AsOf)
		}
		result = Audit{judge.NewAudit(s.asked(judge.AuditKind, q, f, last), merges), q.statementNotes()}
		return err
	})
	return result, err
}

// auditMoment refuses a target that would get no line, since no lines pass.
func (s Statements) auditMoment(ctx context.Context, scope Scope, f Filter) (when.Moment, error) {
	merged := when.Moment{Anchor: when.Merged}
	if !scope.IsTarget() {
		return merged, nil
	}
	info, err := s.answers.Target(ctx, scope)
	switch {
	case err != nil:
		return merged, err
	case info.Type == timeline.Issue:
		return merged, invalid("%s is not a pull request, and an audit is about merges", scope)
	case f.Period != when.Period{}:
		return merged, invalid("%s is one pull request: leave out the period", scope)
	case info.Status != nil && *info.Status == string(timeline.Open):
		return when.Moment{}, nil
	}
	return merged, s.checkEnded(ctx, scope, f)
}

func (s Statements) merges(ctx context.Context, q *question) ([]judge.Merge, error) {
	from, ids := atPresent, []store.TargetID{store.TargetIDOf(q.scope.Repo.ID, q.scope.Target)}
	if !q.At.IsPresent() {
		w := q.whereTargets().add(`h.merged_at IS NOT NULL`, nil).period(`h.merged_at`, q.Period)
		var err error
		if ids, err = pg.List(ctx, q.tx, pgx.RowTo[store.TargetID], `SELECT h.target_id FROM label_targets h`+w.String()+`LIMIT `+w.arg(MaxLines+1), w.args); err != nil {
			return nil, fmt.Errorf("find merges: %w", err)
		}
		from = atMerge
	}
	if len(ids) > MaxLines {
		return nil, errTooManyLines
	}
	targets, err := s.describe(ctx, q, ids)
	if err != nil {
		return nil, fmt.Errorf("describe pull requests: %w", err)
	}
	matches := q.labelMatcher()
	labels, err := q.labelsAt(ctx, from, q.ofTargets(ids), func(l labelAt) bool { return matches(l) || q.isDisguised(l) })
	if err != nil {
		return nil, fmt.Errorf("find labels: %w", err)
	}
	byTarget := map[store.TargetID][]labelAt{}
	for _, l := range labels {
		byTarget[l.target] = append(byTarget[l.target], l)
	}
	return slicex.Map(ids, func(id *store.TargetID) judge.Merge { return q.sortLabels(targets[*id], byTarget[*id]) }), nil
}

func (r Rules) isDisguised(l labelAt) bool {
	return l.NameThen != l.Name && isOneOf(l.NameThen, r.Forbid)
}

// sortLabels tells a pull request's required labels from its forbidden ones.
func (r Rules) sortLabels(pull described, labels []labelAt) judge.Merge {
	m := judge.Merge{Target: pull.Target, Pull: pull.Pull, Unread: pull.unread}
	among := func(names ...string) func(labelAt) bool {
		return func(l labelAt) bool { return l.mayBeNamed(func(name string) bool { return isOneOf(name, names) }) }
	}
	for _, l := range labels {
		if among(r.Require...)(l) {
			m.Required = append(m.Required, l.Label)
		}
		if among(r.Forbid...)(l) {
			m.Forbidden = append(m.Forbidden, l.Label)
		} else if r.isDisguised(l) {
			m.Disguised = append(m.Disguised, l.Label)
		}
	}
	for _, name := range r.Require {
		if !slices.ContainsFunc(labels, among(name)) {
			m.Missing = append(m.Missing, name)
		}
	}
	return m
}

// gateFreshness is how old a read may be for an open pull request to count as current without webhooks.
const gateFreshness = 5 * time.Minute

// warnUnlessCurrent is for a gate, which a push since the last read must not get past.
func (q *question) warnUnlessCurrent(ctx context.Context) error {
	current, err := pg.One[bool](ctx, q.tx, `
		SELECT (greatest(t.read_began_at, c.current_at) > now() - $2::interval) IS TRUE OR EXISTS (SELECT FROM lt_sightings WHERE target_id = t.id)
		FROM lt_targets t LEFT JOIN label_coverage c ON c.repo_id = t.repo_id WHERE t.id = $1`, store.TargetIDOf(q.scope.Repo.ID, q.scope.Target), gateFreshness)
	if err == nil && !current {
		q.warnf("%s may have changed since it was last read, and no webhook has told of its labels: run `labeltrail backfill %s` first", q.scope, q.scope.Repo.FullName)
	}
	return err
}
