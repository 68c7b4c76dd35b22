package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// This file is the one definition of what an answer may lack, for the commands, the API and the pages.

// Trouble is why a repository's history may be incomplete. It is empty if there is none.
type Trouble string

// The troubles. All but Overdue are the view label_coverage's.
const (
	Untracked  Trouble = "untracked"
	Failing    Trouble = "failing"
	NotRead    Trouble = "unread"
	PartlyRead Trouble = "partial"
	Overdue    Trouble = "overdue" // it matters only to a question that reaches to the present
)

var troubles = []Trouble{Untracked, Failing, NotRead, PartlyRead, Overdue}

// Warning says what a trouble means for the answers about some repositories.
func (t Trouble) Warning(names string) string {
	return fmt.Sprintf(map[Trouble]string{
		Untracked:  "labeltrail no longer reads %s, so actions may be missing: use `labeltrail backfill` to read it again, or `labeltrail purge` to forget it",
		Failing:    "the last read of %s failed, so actions may be missing: see `labeltrail status`",
		NotRead:    "the history of %s has not been read in full, so actions may be missing: run `labeltrail backfill`, or wait for the server's read",
		PartlyRead: "some targets of %s could not be read, so actions may be missing: see `labeltrail status`",
		Overdue:    "a read of %s is overdue, so recent actions may be missing: run `labeltrail backfill`",
	}[t], names)
}

// overdueAfter allows for one missed round.
func (a *Answers) overdueAfter() time.Duration { return 2*a.ReadInterval + time.Minute }

// troubleOf is the Trouble of label_coverage c, given the placeholder of overdueAfter.
func troubleOf(overdueAfter string) string {
	return `coalesce(c.trouble, CASE WHEN c.current_at < now() - ` + overdueAfter + `::interval THEN 'overdue' END, '')`
}

// coverage is how far one of a scope's repositories, or its one target, has been read.
type coverage struct {
	Name    string
	Through *time.Time
	Trouble Trouble
	// Ahead is set if a webhook has told of a merge or close that is asked about, and that no read has reached.
	Ahead bool
	// Merged is set if the question is about the one target's merge, which nothing later changes.
	Merged bool
}

// aheadOfReads holds for lt_targets t, given how far it has been read.
func aheadOfReads(through string) string {
	return `CASE @anchor::text WHEN 'merged' THEN t.derived_merged_at WHEN 'closed' THEN t.derived_closed_at END
		> greatest(` + through + `, @since::timestamptz) AND NOT (t.confidential AND @public)`
}

var (
	repoCoverage = `
		SELECT s.name, c.read_through, CASE WHEN c.repo_id IS NULL THEN 'unread' ELSE ` + troubleOf("@overdue") + ` END,
		       @anchor <> '' AND EXISTS (SELECT FROM lt_targets t WHERE t.repo_id = s.id AND t.read_due_at IS NOT NULL AND ` + aheadOfReads(`c.read_through, t.read_began_at`) + `),
		       false
		FROM unnest(@ids::integer[], @names::text[]) s (id, name) LEFT JOIN label_coverage c ON c.repo_id = s.id ORDER BY s.name COLLATE "C"`

	// A target is also read by itself, and other targets' troubles are not its own.
	targetCoverage = `
		SELECT @name::text, c.read_through, ` + troubleOf("@overdue") + `, (` + aheadOfReads(`t.read_began_at`) + `) IS TRUE,
		       @anchor = 'merged' AND t.derived_merged_at IS NOT NULL
		FROM (SELECT) one
		LEFT JOIN lt_targets t ON t.id = @target
		LEFT JOIN label_coverage r ON r.repo_id = @repo
		CROSS JOIN LATERAL (
			SELECT CASE WHEN t.read_began_at IS NOT NULL THEN greatest(r.read_through, t.read_began_at - @lag::interval) END AS read_through,
			       greatest(r.current_at, t.read_began_at) AS current_at,
			       CASE WHEN r.trouble IN ('untracked', 'failing') THEN r.trouble
			            WHEN t.read_due_at IS NOT NULL AND t.read_failures > CASE WHEN t.read_began_at IS NULL THEN 0 ELSE 2 END THEN 'failing'
			            WHEN t.read_began_at IS NULL THEN 'unread' END AS trouble) c`
)

// findCoverage sets ReadThrough, and warns of whatever the answer may lack.
func (q *question) findCoverage(ctx context.Context, overdueAfter time.Duration) error {
	sql, args := repoCoverage, pgx.NamedArgs{
		"ids": idsOf(q.repos), "names": namesOf(q.repos), "overdue": overdueAfter, "lag": timeline.Lag,
		"anchor": string(q.At.Anchor), "since": pg.OrNull(q.Since), "public": q.scope.PublicOnly,
	}
	if q.scope.IsTarget() {
		sql, args["name"], args["repo"], args["target"] = targetCoverage, q.scope.String(), q.scope.Repo.ID, store.TargetIDOf(q.scope.Repo.ID, q.scope.Target)
	}
	all, err := pg.List(ctx, q.tx, pgx.RowToStructByPos[coverage], sql, args)
	if err != nil {
		return err
	}
	q.ReadThrough = earliestThrough(all)
	q.warnOfHidden()
	if len(all) == 0 {
		q.Warn("no repository has been read here: run `labeltrail backfill`, or check DATABASE_URL")
	}
	if q.Since.After(time.Now()) {
		q.warnf("the period begins in the future, at %s", when.Format(q.Since))
	}
	q.warnOfReads(all)
	if err := q.warnOfOwners(ctx); err != nil {
		return err
	}
	return q.warnOfWaitingRows(ctx, q.end())
}

func earliestThrough(all []coverage) *time.Time {
	if len(all) == 0 || slices.ContainsFunc(all, func(c coverage) bool { return c.Through == nil }) {
		return nil
	}
	return slices.MinFunc(all, func(a, b coverage) int { return a.Through.Compare(*b.Through) }).Through
}

// warnOfHidden is the same whether or not anything is hidden, which a visitor must not learn.
func (q *question) warnOfHidden() {
	switch {
	case !q.scope.PublicOnly || q.scope.IsTarget():
	case q.scope.Repo.FullName == "":
		q.Warn("only public repositories are shown: sign in, or send an API key, to include any others")
	case q.scope.Repo.Platform == timeline.GitLab && q.Type != timeline.PR && q.At.Anchor != when.Merged:
		q.Warn("only public issues are shown: sign in, or send an API key, to include any confidential ones")
	}
}

// warnOfOwners is for the repositories that may be missing from the scope itself. A visitor
// has been told that some may be, and is not told whom we follow.
func (q *question) warnOfOwners(ctx context.Context) error {
	if q.scope.Repo.FullName != "" || q.scope.PublicOnly {
		return nil
	}
	owners, err := pg.List(ctx, q.tx, pgx.RowTo[string], `
		SELECT n.name FROM lt_owners o, LATERAL (SELECT coalesce(`+store.OwnerName(`o.host`, `o.owner_id`)+`, o.name)) n (name)
		WHERE o.followed AND o.listing_failed
		  AND ($1 = '' OR starts_with(lower(n.name) || '/', lower($1) || '/') OR starts_with(lower($1), lower(n.name) || '/')) ORDER BY 1`, q.scope.Owner)
	if len(owners) > 0 {
		q.warnf("the repositories of %s could not be listed, so new ones may be missing: `labeltrail backfill` with that name shows why", someOf(owners))
	}
	return err
}

func (q *question) warnOfReads(all []coverage) {
	troubled := map[Trouble][]string{}
	var behind []coverage
	for _, c := range all {
		switch end := q.end(); {
		case c.Trouble != "" && (c.Trouble != Overdue || end.IsZero() && !c.Merged):
			troubled[c.Trouble] = append(troubled[c.Trouble], c.Name)
		case end.After(*c.Through) && !c.Merged, c.Ahead && (end.IsZero() || c.Merged):
			behind = append(behind, c)
		}
	}
	for _, trouble := range troubles {
		if names := troubled[trouble]; names != nil {
			q.Warn(trouble.Warning(someOf(names)))
		}
	}
	if behind != nil {
		q.warnf("the question reaches past %s, which is as far as labeltrail has read %s, so later actions may be missing: ask again after the next read",
			earliestThrough(behind).In(q.Zone()).Format(time.RFC3339), someOf(slicex.Map(behind, func(c *coverage) string { return c.Name })))
	}
}

// end returns the last moment that the question is about, or zero if it reaches to the present.
func (q *question) end() time.Time { return cmp.Or(q.At.Last, q.Until) }

// maxNamedRepos is how many repositories a warning names.
const maxNamedRepos = 10

func someOf(names []string) string {
	if len(names) > maxNamedRepos {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedRepos], ", "), len(names)-maxNamedRepos)
	}
	return strings.Join(names, ", ")
}

// Notes returns what a scope's rows, as the feed has them, may lack.
func (a *Answers) Notes(ctx context.Context, scope Scope) (notes Notes, err error) {
	err = a.inSnapshot(ctx, scope, Filter{}, func(_ context.Context, q *question) error {
		q.includeWaitingRows()
		notes = q.Notes
		return nil
	})
	return notes, err
}
