package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/console"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// checkQueries sends one query of each kind that a read sends, and stores nothing.
func checkQueries(ctx context.Context, src provider.Source, db *store.Store, o Options) []Check {
	s := section{subject: src.Host()}
	repo := o.Repo.Repo()
	if repo.Host != src.Host() {
		var err error
		if repo, err = trackedRepo(ctx, db, src); errors.Is(err, pgx.ErrNoRows) {
			s.skip("queries", "no repository is tracked here; name one: `labeltrail doctor REPO`")
			return s.checks
		} else if err != nil {
			s.add("queries", provider.Broken, "find a repository to try: "+err.Error(), "name one: `labeltrail doctor REPO`")
			return s.checks
		}
	}
	repo.Host = src.Host()
	t := trial{section: section{subject: repo.FullName}, src: src, repo: repo}
	if !o.Settings.Owners.Allow(repo.Owner()) {
		t.add("owner", provider.Broken, repo.Owner()+" is not in ALLOWED_OWNERS", "add it")
	}
	t.run(ctx)
	return t.checks
}

// trackedRepo returns the provider's repository that was read last, or pgx.ErrNoRows.
func trackedRepo(ctx context.Context, db *store.Store, src provider.Source) (timeline.Repo, error) {
	if db == nil {
		return timeline.Repo{}, pgx.ErrNoRows
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	name, err := pg.One[string](ctx, db.DB, `
		SELECT full_name FROM lt_repos WHERE host = $1 AND platform = $2 AND tracking = 'tracked'
		ORDER BY catalogued_at DESC NULLS LAST, id LIMIT 1`, src.Host(), src.Platform())
	return timeline.Repo{Platform: src.Platform(), FullName: name}, err
}

// trial tries the queries on one repository.
type trial struct {
	section
	src       provider.Source
	repo      timeline.Repo
	reader    provider.Reader
	targets   []timeline.TargetKey // the first issue and pull request
	stoppedBy string               // the check after which further requests would fail alike, or be unwelcome
}

func (t *trial) run(ctx context.Context) {
	if locator, ok := t.src.(provider.Locator); ok {
		t.require(ctx, locator.KeyName(), func(ctx context.Context) (_ string, err error) {
			t.repo.CredentialKey, err = locator.Locate(ctx, t.repo)
			return fmt.Sprint("number ", t.repo.CredentialKey), err
		})
	}
	t.reader = t.src.Open(t.repo)
	t.require(ctx, "labels", t.labels)
	t.try(ctx, "issues", t.list(provider.Listing{Size: 1}))
	t.try(ctx, "pull requests", t.list(provider.Listing{Size: 1, Cursor: t.src.(provider.Inspector).PullsCursor()}))
	t.try(ctx, "changes", t.changes)
	if len(t.targets) > 0 || t.stoppedBy != "" {
		t.try(ctx, "timelines", t.timelines)
	} else {
		t.skip("timelines", "no issue or pull request was listed")
	}
	t.tryShared(ctx)
	t.access(ctx)
	t.roles(ctx)
}

func notTried(failed string) string { return "not tried, since the check of " + failed + " failed" }

// require tries a query without which no other can work.
func (t *trial) require(ctx context.Context, name string, query func(context.Context) (detail string, err error)) {
	if !t.try(ctx, name, query) {
		t.stoppedBy = cmp.Or(t.stoppedBy, name)
	}
}

// try adds a query's outcome, and reports whether it worked.
func (t *trial) try(ctx context.Context, name string, query func(context.Context) (detail string, err error)) bool {
	if t.stoppedBy != "" {
		t.skip(name, notTried(t.stoppedBy))
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	detail, err := query(ctx)
	if err != nil {
		t.providerFailed(name, err)
		if t.last().passing || ctx.Err() != nil {
			t.stoppedBy = name
		}
		return false
	}
	t.pass(name, detail)
	return true
}

func (t *trial) labels(ctx context.Context) (string, error) {
	found, err := t.reader.Catalogue(ctx)
	return console.Count(len(found.Labels)) + " listed", err
}

func (t *trial) list(l provider.Listing) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		page, err := t.wholePage(ctx, l)
		for _, snapshot := range page.Snapshots {
			page.Stubs = append(page.Stubs, snapshot.Target)
		}
		if len(page.Stubs) == 0 {
			return "there are none, or the credential sees none", err
		}
		t.targets = append(t.targets, page.Stubs[0].TargetKey)
		return "listed", err
	}
}

func (t *trial) wholePage(ctx context.Context, l provider.Listing) (provider.Page, error) {
	page, err := t.reader.List(ctx, l)
	if err == nil && len(page.Gaps) > 0 {
		err = timeline.Errorf(provider.ErrForbidden, "the list lacks %s", page.Gaps[0])
	}
	return page, err
}

func (t *trial) changes(ctx context.Context) (string, error) {
	_, err := t.wholePage(ctx, provider.Listing{Size: 1, Since: time.Now().Add(-time.Hour)})
	return "listed", err
}

func (t *trial) timelines(ctx context.Context) (string, error) {
	outcomes, err := t.reader.Read(ctx, t.targets)
	read, events := 0, 0
	for _, o := range outcomes {
		if err = cmp.Or(err, o.Err); o.Snapshot != nil {
			read, events = read+1, events+len(o.Snapshot.Events)
		}
	}
	if err == nil && read == 0 {
		err = fmt.Errorf("%s is listed, but cannot be read", t.targets[0])
	}
	return fmt.Sprintf("%d read, with %s label events", read, console.Count(events)), err
}

func (t *trial) access(ctx context.Context) {
	inspector, ok := t.reader.(provider.RepoInspector)
	if !ok {
		return
	}
	var found provider.Finding
	if t.try(ctx, "access", func(ctx context.Context) (_ string, err error) {
		found, err = inspector.InspectAccess(ctx)
		return found.Detail, err
	}) {
		t.last().Status, t.last().Fix = found.Status, found.Fix
	}
}

// roles only warns: without them the history is still whole.
func (t *trial) roles(ctx context.Context) {
	var refused, slow bool
	var doubt string
	if t.try(ctx, "roles", func(ctx context.Context) (string, error) {
		people, err := t.reader.People(ctx, provider.Rosters{})
		slow, doubt = ctx.Err() != nil, people.Doubt()
		refused = errors.Is(err, provider.ErrForbidden) || errors.Is(err, timeline.ErrNotFound)
		if err == nil && len(people.Grants) == 0 {
			err = timeline.Errorf(provider.ErrForbidden, "nobody is listed: use the token of one of its members")
		}
		return console.Count(len(people.Grants)) + " listed", err
	}) && doubt != "" {
		c := t.last()
		c.Status = provider.Warning
		c.Detail, c.Fix, _ = strings.Cut(doubt, ": ")
		return
	} else if !t.last().Failed() {
		return
	}
	c := t.last()
	if slow { // the provider has answered every other query
		c.Status, c.Detail, c.Fix = provider.Skipped, "the list of people did not end within "+span(checkTimeout)+", as a long one may not", ""
		return
	}
	c.Status, c.Detail = provider.Warning, "no actor's role will be known: "+c.Detail
	if refused && t.src.Platform() == timeline.GitHub {
		c.Fix = "use an App, or the token of someone with write access"
	}
}
