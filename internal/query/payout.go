package query

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/console"
	"labeltrail/internal/judge"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Payout says who is owed how much.
type Payout struct {
	judge.Payout
	StatementNotes
}

// Rows implements Summary.
func (p Payout) Rows() iter.Seq[judge.PayoutLine] { return slices.Values(p.Items) }

// NoLabelError refuses a payout that names no label, since every label would be a line.
type NoLabelError struct {
	Labels   []string // some that look like prices
	Patterns []string // which fit them
}

func (e *NoLabelError) Error() string {
	text := "say which labels are paid for, with label, label_glob or amount"
	if len(e.Labels) == 0 {
		return text + ": no label here looks like a price, so give each its amount, as in --amount 'easy=50'"
	}
	text += fmt.Sprintf(". These look like prices: %q. Try", e.Labels)
	for _, pattern := range e.Patterns {
		text += " --label-glob " + console.ShellWord(pattern)
	}
	return text
}

func (e *NoLabelError) Unwrap() error { return timeline.ErrInvalid }

// maxPriceLabels is how many labels a NoLabelError suggests.
const maxPriceLabels = 12

func (q *question) suggestPrices(ctx context.Context) error {
	names, err := pg.List(ctx, q.tx, pgx.RowTo[string], `
		SELECT DISTINCT name COLLATE "C" FROM lt_labels WHERE repo_id = ANY ($1::integer[]) AND deleted_at IS NULL ORDER BY 1`, idsOf(q.repos))
	if err != nil {
		return err
	}
	refusal := &NoLabelError{}
	for _, name := range names {
		if pattern := judge.PricePattern(name); pattern != "" {
			if len(refusal.Labels) < maxPriceLabels {
				refusal.Labels = append(refusal.Labels, name)
			}
			if len(refusal.Patterns) < maxPriceLabels && !isOneOf(pattern, refusal.Patterns) {
				refusal.Patterns = append(refusal.Patterns, pattern)
			}
		}
	}
	return refusal
}

// Payout judges each matching label on a pull request at its merge, and on an issue at its close.
func (s Statements) Payout(ctx context.Context, scope Scope, f Filter) (result Payout, err error) {
	f.At = when.Moment{Anchor: anchorOf(scope)}
	if err := f.checkAllow(judge.PayoutKind, judge.PayoutReasons); err != nil {
		return Payout{}, err
	}
	if !scope.IsTarget() && f.Type != timeline.PR {
		f.At.Anchor = when.Closed // which a merge is too
	}
	if len(f.Labels)+len(f.Globs)+len(f.Amounts) == 0 {
		return Payout{}, s.answers.ask(ctx, scope, f, func(ctx context.Context, q *question) error { return q.suggestPrices(ctx) })
	}
	if err := s.checkEnded(ctx, scope, f); err != nil {
		return Payout{}, err
	}
	err = s.ask(ctx, scope, f, func(ctx context.Context, q *question) error {
		claims, err := claimFinder{s, q, q.labelMatcher()}.claims(ctx)
		if err != nil {
			return err
		}
		var last time.Time
		for _, c := range claims {
			last = laterOf(last, c.AsOf)
		}
		result = Payout{judge.NewPayout(s.asked(judge.PayoutKind, q, f, last), claims), q.statementNotes()}
		return nil
	})
	return result, err
}

// labelMatcher returns what tells the labels that the question is about.
func (q *question) labelMatcher() func(labelAt) bool {
	patterns, known := slicex.Map(q.Globs, func(glob *string) pattern { return newPattern(*glob) }), map[string]bool{}
	fits := func(name string) bool {
		if _, ok := known[name]; !ok {
			runes := []rune(fold(name))
			known[name] = isOneOf(name, q.Labels) || slices.ContainsFunc(patterns, func(p pattern) bool { return p.fits(runes) })
		}
		return known[name]
	}
	return func(l labelAt) bool { return l.mayBeNamed(fits) }
}

// claimFinder gathers a payout's claims.
type claimFinder struct {
	Statements
	q       *question
	matches func(labelAt) bool
}

func (c claimFinder) claims(ctx context.Context) ([]judge.Claim, error) {
	q := c.q
	labels, err := q.labelsAt(ctx, atMerge, q.whereTargets().period(`h.as_of`, q.Period), c.matches)
	if err != nil {
		return nil, fmt.Errorf("find labels at merges: %w", err)
	}
	issuesClosed := q.whereTargets().add(`h.target_type = 'issue'`, nil).period(`h.as_of`, q.Period)
	atClose, err := q.labelsAt(ctx, atEachClose, q.narrowToLastClose(issuesClosed), c.matches)
	if err != nil {
		return nil, fmt.Errorf("find labels at closes: %w", err)
	}
	if len(labels)+len(atClose) > MaxLines {
		return nil, errTooManyLines
	}
	pulls, issues := targetsOf(labels), targetsOf(atClose)
	targets, err := c.describe(ctx, q, slices.Concat(pulls, issues))
	if err != nil {
		return nil, fmt.Errorf("describe targets: %w", err)
	}
	claims := map[store.TargetID]*judge.Claim{}
	for _, l := range slices.Concat(labels, atClose) {
		if t := targets[l.target]; claims[l.target] == nil {
			t.AsOf = l.asOf
			claims[l.target] = &judge.Claim{Target: t.Target, Unread: t.unread}
			if t.Type == timeline.PR {
				claims[l.target].Pull = &t.Pull
			}
		}
		claims[l.target].Labels = append(claims[l.target].Labels, judge.PricedLabel{Label: l.Label, Given: q.priceOf(l.Name)})
	}
	if err := c.addClosers(ctx, claims, targets, atClose); err != nil {
		return nil, fmt.Errorf("find closers: %w", err)
	}
	if err := c.addClosedIssues(ctx, claims, pulls); err != nil {
		return nil, fmt.Errorf("find the issues that pull requests closed: %w", err)
	}
	if err := c.addEarlierCloses(ctx, claims, atClose); err != nil {
		return nil, fmt.Errorf("find earlier closes: %w", err)
	}
	return slicex.Map(slices.Concat(pulls, issues), func(id *store.TargetID) judge.Claim { return *claims[*id] }), nil
}

func targetsOf(labels []labelAt) []store.TargetID {
	return slices.Compact(slices.Sorted(slices.Values(slicex.Map(labels, func(l *labelAt) store.TargetID { return l.target }))))
}

// closesOf is the relation c (target_id, seq) of the closes at which some labels were on.
func closesOf(w *where, labels []labelAt) string {
	return `(SELECT DISTINCT * FROM unnest(` + w.arg(slicex.Map(labels, func(l *labelAt) store.TargetID { return l.target })) + `::bigint[], ` +
		w.arg(slicex.Map(labels, func(l *labelAt) int64 { return l.closeSeq })) + `::bigint[])) c (target_id, seq)`
}

// closing is how an issue was closed. All after Hidden is null unless a merged pull request did it.
type closing struct {
	Issue          store.TargetID
	Reason         timeline.CloseReason
	Unread, Hidden bool

	Repo                      *string
	Number                    *int
	Stored                    *store.TargetID
	AuthorID, AuthorLogin     *string
	MergedByID, MergedByLogin *string
	BaseBranch, DefaultBranch string
}

// addClosers gives each issue's claim the pull request that closed it.
func (c claimFinder) addClosers(ctx context.Context, claims map[store.TargetID]*judge.Claim, targets map[store.TargetID]described, atClose []labelAt) error {
	w := newWhere().bind(pgx.NamedArgs{"public": c.q.scope.PublicOnly})
	closings, err := pg.List(ctx, c.q.tx, pgx.RowToStructByPos[closing], `
		SELECT s.target_id, coalesce(s.reason, ''), s.state <> 'confirmed' OR s.latest_at IS NOT NULL, (p.private AND @public) IS TRUE,
		       p.repo_full_name, p.number, lt_target_id(p.repo_id, 'pr', p.number),
		       p.author_id::text, p.author_login, p.merged_by_id::text, p.merged_by_login, coalesce(p.base_branch, ''),
		       -- A merge closes an issue only if it goes into the default branch.
		       coalesce(b.value, CASE WHEN p.named_by_close THEN p.base_branch END, '')
		FROM `+closesOf(w, atClose)+` JOIN lt_state_changes s USING (target_id, seq)
		LEFT JOIN lt_closing_pulls p ON (p.target_id, p.repo_number, p.number) = (s.target_id, s.closer_repo_number, s.closer_number)
		LEFT JOIN lt_periods b ON lt_is_period_of(b, p.repo_id, 'default_branch', 0, p.merged_at)`, w.args)
	if err != nil {
		return err
	}
	closed := map[store.TargetID][]*judge.Claim{} // by the pull request, where its repository is stored
	var stored []store.TargetID
	for _, how := range closings {
		claim, issue := claims[how.Issue], targets[how.Issue]
		claim.CloseReason, claim.Unread = how.Reason, claim.Unread || how.Unread
		if how.Hidden {
			c.q.Warn("some issues were closed from repositories that are not shown: sign in, or send an API key, to see who solved them")
		}
		if how.Hidden || how.Repo == nil {
			continue
		}
		repo := issue.repo
		repo.FullName = *how.Repo
		claim.Pull = &judge.Pull{
			Repo: *how.Repo, Number: *how.Number, BaseBranch: how.BaseBranch, DefaultBranch: how.DefaultBranch, ReadAt: issue.Pull.ReadAt,
			Author: judge.Account{ID: how.AuthorID, Login: how.AuthorLogin}, MergedBy: judge.Account{ID: how.MergedByID, Login: how.MergedByLogin},
			Foreign: !strings.EqualFold(repo.Owner(), issue.repo.Owner()),
		}
		if how.Stored != nil {
			closed[*how.Stored], stored = append(closed[*how.Stored], claim), append(stored, *how.Stored)
		}
	}
	labels, err := c.q.labelsAt(ctx, atMerge, c.q.ofTargets(stored), c.matches)
	for _, pull := range targetsOf(labels) {
		for _, claim := range closed[pull] {
			claim.ClaimedTwice = true
		}
	}
	return err
}

// addClosedIssues marks the pull requests that closed an issue with a matching label. A close
// after the period is left to a later statement, which holds the issue's line.
func (c claimFinder) addClosedIssues(ctx context.Context, claims map[store.TargetID]*judge.Claim, pulls []store.TargetID) error {
	type closeKey struct {
		Issue store.TargetID
		Seq   int64
	}
	closedBy := map[closeKey]store.TargetID{}
	var issues []store.TargetID
	var one closeKey
	var pull store.TargetID
	b := &pgx.Batch{}
	pg.Each(b, `
		SELECT s.target_id, s.seq, t.id
		FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id
		JOIN lt_closing_pulls p ON (p.repo_number, p.number, p.repo_id) = (r.provider_id, t.number, r.id)
		JOIN lt_state_changes s ON (s.target_id, s.closer_repo_number, s.closer_number) = (p.target_id, p.repo_number, p.number)
		WHERE t.id = ANY ($1) AND (s.closed_at > $2) IS NOT TRUE`, []any{pulls, pg.OrNull(c.q.Until)}, []any{&one.Issue, &one.Seq, &pull},
		func() { closedBy[one], issues = pull, append(issues, one.Issue) })
	if err := c.q.tx.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	labels, err := c.q.labelsAt(ctx, atEachClose, c.q.ofTargets(issues), c.matches)
	for _, l := range labels {
		if pull, ok := closedBy[closeKey{l.target, l.closeSeq}]; ok {
			claims[pull].ClaimedTwice = true
		}
	}
	return err
}

// addEarlierCloses marks the issues that another statement may have paid for: those with a
// matching label at a close that was undone, and those that were closed in another repository
// of the store, and moved here afterwards.
func (c claimFinder) addEarlierCloses(ctx context.Context, claims map[store.TargetID]*judge.Claim, atClose []labelAt) error {
	w := c.q.ofTargets(targetsOf(atClose))
	w.add(`EXISTS (SELECT FROM `+closesOf(w, atClose)+` JOIN lt_state_changes s ON s.target_id = c.target_id AND s.seq < c.seq
		WHERE c.target_id = h.target_id AND s.seq > h.close_seq AND s.action = 'reopened' AND s.state <> 'unconfirmed')`, nil)
	earlier, err := c.q.labelsAt(ctx, atEachClose, w, c.matches)
	if err != nil {
		return err
	}
	w = newWhere()
	movedIn, err := pg.List(ctx, c.q.tx, pgx.RowTo[store.TargetID], `
		SELECT s.target_id FROM `+closesOf(w, atClose)+` JOIN lt_state_changes s USING (target_id, seq)
		WHERE EXISTS (SELECT FROM lt_transfers x JOIN lt_state_changes old ON old.target_id = x.target_id
		              WHERE x.heir_id = s.target_id AND x.repo_id <> ALL (`+w.arg(idsOf(c.q.repos))+`::integer[]) AND old.action = 'closed' AND old.at = s.at)`, w.args)
	for _, issue := range slices.Concat(targetsOf(earlier), movedIn) {
		claims[issue].ClosedBefore = true
	}
	return err
}
