package query_test

import (
	"fmt"
	"strings"
	"testing"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

type roles = map[timeline.Actor]timeline.Role

func TestPayout(t *testing.T) {
	b := newBed(t)
	widgets, gears := b.Repo("acme/widgets"), b.Repo("acme/gears")
	merged := func(repo *querytest.Repo, author timeline.Actor, label string, by timeline.Actor, day float64) *querytest.Target {
		return repo.Open(pr, author, 1).Add(label, by, day).Do(timeline.Merge, ann, day+1)
	}
	merged(widgets, bob, "bounty-50", ann, 5)
	merged(widgets, bob, "bounty-50", bob, 5)   // who may only read, until later
	merged(widgets, bob, "bounty-50", robot, 5) // who has no role
	merged(widgets, cy, "bounty-50", ann, 5)
	merged(widgets, bob, "bounty-50", ann, 31) // merged in April
	merged(widgets, bob, "chore", ann, 5)
	merged(widgets, bob, "bounty-50", ann, 5).Drop("bounty-50") // left with no event
	widgets.Open(pr, bob, 1).Add("bounty-50", ann, 5).Do(timeline.Close, ann, 6)
	merged(gears, bob, "Bounty", ann, 20)
	hooked := gears.Open(pr, bob, 1)
	widgets.Read()
	gears.Read()
	hooked.Do(timeline.Merge, ann, 22).Hook("Bounty", ann, 21)
	for _, day := range []float64{1, 10} {
		widgets.ListRoles(day, roles{ann: timeline.RoleTriage, bob: timeline.RoleRead})
		gears.ListRoles(day, roles{ann: timeline.RoleAdmin})
	}

	const payout = "at=merged&since=2025-03&until=2025-03&author=bob&label_glob=bounty*&min_role=triage"
	line := func(l query.PresentLabel) string {
		return fmt.Sprint(l.Repo, " ", l.TargetNumber, " ", l.NameAsOf, " ", l.RoleText(), " ", *l.AuthorLogin, " ", *l.Title, " ", l.Estimated)
	}
	const inGears, first, last = "acme/gears 1 Bounty admin (pending) bob Title 1 false; acme/gears 2 Bounty admin (pending) bob Title 2 false",
		"acme/widgets 1 bounty-50 triage bob Title 1 false", "acme/widgets 7 bounty-50 triage bob Title 7 true"
	answers := map[string]string{
		payout:                     inGears + "; " + first + "; " + last,
		payout + "&trust=robot":    inGears + "; " + first + "; acme/widgets 3 bounty-50 none bob Title 3 false; " + last,
		payout + "&only=estimated": last,
		payout + "&only=pending":   inGears,
	}
	owner := query.Scope{Owner: "acme"}
	b.wantLabels(owner, line, answers)
	for _, page := range []query.Page{query.All, {Limit: 1}} {
		labels, err := b.Answers.Labels(t.Context(), owner, b.filter(payout), page)
		b.Must(err)
		b.want("the total", fmt.Sprintf("%+v", *labels.Total), "{Labels:4 Provisional:1 Unconfirmed:0 Pending:2 Estimated:1}")
	}

	// Nothing that happens later earns or loses a bounty.
	widgets.Rename("bounty-50", "thanks", 40)
	widgets.Rename("chore", "bounty-5000", 40)
	widgets.ListRoles(40, roles{bob: timeline.RoleAdmin})
	b.wantLabels(owner, line, answers)
}

func TestStatusIsThatOfTheMoment(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1).Add("bug", ann, 2).Do(timeline.Close, ann, 3).Do(timeline.Reopen, ann, 23).Do(timeline.Merge, ann, 24)
	repo.Read()
	for at, status := range map[string]string{"2025-03-02": "open", "2025-03-10": "closed", "2025-03-23": "open", "2025-03-24": "merged", "now": "merged"} {
		for _, asked := range []string{"open", "closed", "merged"} {
			if found := len(b.labels(repo.Scope(), "at="+at+"&status="+asked).Items) == 1; found != (asked == status) {
				t.Errorf("at %s, when it was %s, status=%s finds it: %t", at, status, asked, found)
			}
		}
	}
}

func TestASecondHoldsItsMilliseconds(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("gitlab.com/acme/widgets")
	repo.Open(issue, bob, 1).Add("bug", ann, 2+0.4/86400)
	repo.Read()
	b.wantLabels(repo.Scope(), func(l query.PresentLabel) string { return when.Format(*l.AsOf) },
		map[string]string{"at=2025-03-02 00:00:00": "2025-03-02T00:00:00Z", "at=2025-03-02T00:00:00.399Z": ""})
}

func TestHistoryTellsOfTheTargetToo(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	target := repo.Open(pr, bob, 1).Do(timeline.Draft, bob, 2).Do(timeline.Close, cy, 3).Add("bounty", ann, 4).
		Do(timeline.Reopen, bob, 5).Do(timeline.Ready, bob, 5.5).Do(timeline.Merge, ann, 6)
	moved := repo.Open(issue, bob, 1)
	moved.MovedInAt, moved.Gone = querytest.Day(7), timeline.Transferred
	repo.Read()
	repo.ListRoles(9, roles{ann: timeline.RoleWrite})

	const all = "drafted bob; closed cy; reopened bob; ready bob; merged ann"
	for _, c := range []struct {
		scope        query.Scope
		params, want string
	}{
		{target.Scope(), "", "write (assumed) | " + all},
		{target.Scope(), "min_role=admin&since=2025-03-06", " | merged ann"},
		{repo.Scope(), "min_role=write", "write (assumed) | " + all},
		{moved.Scope(), "", " | moved_in ; transferred "},
	} {
		page, err := b.Answers.History(t.Context(), c.scope, b.filter(c.params), query.All)
		b.Must(err)
		events := lines(page.TargetEvents, func(e query.TargetEvent) string { return e.Event + " " + console.Cell(e.ActorLogin) })
		b.want(fmt.Sprint(c.scope, " ", c.params), lines(page.Items, query.HistoryRow.RoleText)+" | "+events, c.want)
	}
}

func TestUnknownRolesAreSaid(t *testing.T) {
	b := newBed(t)
	listed, unlisted := b.Repo("acme/listed"), b.Repo("acme/unlisted")
	for _, repo := range []*querytest.Repo{listed, unlisted} {
		repo.Open(issue, bob, 1).Add("form", bob, 1).Add("bug", cy, 2)
		repo.Read()
	}
	listed.ListRoles(1, roles{bob: timeline.RoleRead})
	line := func(s query.Sign) string {
		return fmt.Sprint(s.Kind, " ", s.LabelName, " ", console.Cell(s.Role), " ", s.WithOpening)
	}
	for params, want := range map[string]string{
		"opening=true": "not_maintainer form read true; own_target form read true", "opening=false": "not_maintainer bug none false",
	} {
		page := b.signs(listed.Scope(), params, query.All)
		b.want(params, fmt.Sprint(lines(page.Items, line), page.RolesKnown, page.MaintainersKnown, page.Warnings), want+"true true []")
	}

	owner := query.Scope{Owner: "acme"}
	page := b.signs(owner, "", query.All)
	for _, warnings := range [][]string{page.Warnings, b.labels(owner, "min_role=triage").Warnings} {
		if page.RolesKnown || page.MaintainersKnown || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "roles are unknown in acme/unlisted, so nobody") {
			t.Errorf("%t %t %q", page.RolesKnown, page.MaintainersKnown, warnings)
		}
	}
}
