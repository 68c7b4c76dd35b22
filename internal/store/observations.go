package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// Fact is a kind of value that is seen from time to time.
type Fact string

// The facts, as lt_observations spells them.
const (
	factLabelName  Fact = "label_name"
	factRole       Fact = "role"
	factOwner      Fact = "owner"
	factBranch     Fact = "default_branch"
	factVisibility Fact = "visibility"
)

// FactKey names one value.
type FactKey struct {
	Repo    RepoID
	Fact    Fact
	Subject int64 // the label or account; zero for the repository, or for everyone who is not listed
}

// factKeys, with keyArgs, is a table n of keys.
var factKeys = pg.Arrays(keyColumns)

const keyColumns = `repo_id integer, fact text, subject bigint`

func keyArgs[T any](items []T, key func(*T) FactKey, more ...any) []any {
	return append([]any{
		slicex.Map(items, func(i *T) RepoID { return key(i).Repo }),
		slicex.Map(items, func(i *T) string { return string(key(i).Fact) }),
		slicex.Map(items, func(i *T) int64 { return key(i).Subject }),
	}, more...)
}

func (k *FactKey) key() FactKey { return *k }

func (k *FactKey) fields(more ...any) []any {
	return append([]any{(*int32)(&k.Repo), (*string)(&k.Fact), &k.Subject}, more...)
}

// observation is a row of lt_observations.
type observation struct {
	FactKey
	facts.Observation
	// lasting leaves its end open: it holds for each later list, until one ends it.
	lasting bool
}

// observe stores observations, and makes all that is derived from them follow. The caller
// holds a lock that keeps other writers of those facts out.
func observe(ctx context.Context, tx pgx.Tx, observations ...observation) error {
	if len(observations) == 0 {
		return nil
	}
	type O = observation
	_, err := tx.Exec(ctx, `
		INSERT INTO lt_observations (repo_id, fact, subject, source, at, until, value, former, actor_id, actor_login)
		SELECT repo_id, fact, subject, source, at,
		       CASE WHEN NOT lasting OR EXISTS (SELECT FROM lt_observations o WHERE (o.repo_id, o.fact, o.subject) = (n.repo_id, n.fact, n.subject) AND o.at > n.at) THEN at END,
		       value, former, nullif(actor_id, 0), nullif(actor_login, '')
		FROM `+pg.Arrays(keyColumns+`, source text, at timestamptz, lasting boolean, value text, former text, actor_id bigint, actor_login text`),
		keyArgs(observations, (*O).key,
			slicex.Map(observations, func(o *O) string { return string(o.Source) }),
			slicex.Map(observations, func(o *O) time.Time { return o.At }),
			slicex.Map(observations, func(o *O) bool { return o.lasting }),
			slicex.Map(observations, func(o *O) string { return o.Value }),
			slicex.Map(observations, func(o *O) string { return o.Former }),
			slicex.Map(observations, func(o *O) int64 { return o.Actor.ID }),
			slicex.Map(observations, func(o *O) string { return o.Actor.Login }))...)
	if err != nil {
		return err
	}
	return deriveFacts(ctx, tx, slicex.Map(observations, (*O).key))
}

// listed is what a list of labels or people shows of one of them.
type listed struct {
	value   string
	account timeline.Actor
}

// lastListed returns what the last list showed, by subject.
func lastListed(ctx context.Context, tx pgx.Tx, repo RepoID, fact Fact) (map[int64]listed, error) {
	found, b := map[int64]listed{}, &pgx.Batch{}
	var subject int64
	var l listed
	pg.Each(b, `SELECT subject, value, actor_id, actor_login FROM lt_observations WHERE (repo_id, fact) = ($1, $2) AND until IS NULL`, []any{repo, fact},
		[]any{&subject, &l.value, pg.NullInt(&l.account.ID), pg.NullText(&l.account.Login)}, func() { found[subject] = l })
	return found, tx.SendBatch(ctx, b).Close()
}

// endRuns records that the list begun at last was the last to show what it did of some subjects.
func endRuns(ctx context.Context, tx pgx.Tx, repo RepoID, fact Fact, subjects []int64, last time.Time) error {
	if len(subjects) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `UPDATE lt_observations SET until = greatest(at, $4) WHERE (repo_id, fact) = ($1, $2) AND subject = ANY($3) AND until IS NULL`,
		repo, fact, subjects, pg.OrNull(last))
	return err
}

// list is a list of a repository's labels or people, beside the one before it.
type list struct {
	repo            RepoID
	fact            Fact
	previous, began time.Time
	before, now     map[int64]listed
}

// observe stores what differs between the two lists, after any more observations. Where they
// agree it writes nothing: the time of the last list is kept once, in lt_repos.
func (l list) observe(ctx context.Context, tx pgx.Tx, more ...observation) error {
	var ended []int64
	for subject, was := range l.before {
		if is, ok := l.now[subject]; !ok || is != was {
			ended = append(ended, subject)
		}
	}
	for subject, is := range l.now {
		if was, ok := l.before[subject]; !ok || is != was {
			seen := facts.Observation{Source: facts.Listing, At: l.began, Value: is.value, Actor: is.account}
			more = append(more, observation{FactKey{l.repo, l.fact, subject}, seen, true})
		}
	}
	if err := endRuns(ctx, tx, l.repo, l.fact, ended, l.previous); err != nil {
		return err
	}
	return observe(ctx, tx, more...)
}
