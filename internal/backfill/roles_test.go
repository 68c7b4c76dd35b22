package backfill_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

const rolesSQL = `SELECT actor_login, role FROM lt_roles WHERE valid_until = 'infinity' ORDER BY 1, 2`

// countRequests counts, from now on, the requests whose path ends so.
func (r *rig) countRequests(suffix string) *atomic.Int32 {
	var n atomic.Int32
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if strings.HasSuffix(req.Path, suffix) {
			n.Add(1)
		}
		return fakegithub.NoFault
	})
	return &n
}

func TestAnUnchangedListingIsConditionalAndStillAnObservation(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.backfill()
	before := *r.status().Repos[0].RolesListedAt
	// Only a 304 can leave this in place.
	r.Query(`UPDATE lt_rosters SET access = replace(access::text, '"ann"', '"remembered"')::jsonb`)
	r.read(schedule.Request{Full: true}) // by another service, as a second command is
	if s := r.status().Repos[0]; s.RolesError != nil || !s.RolesListedAt.After(before) {
		t.Errorf("status %+v", s)
	}
	r.Want("remembered write", rolesSQL)
}

func TestAnOwnersMembersAreListedOnce(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.SetMembers(r.Owner, r.Ann, r.Bob)
	repos := []*forge.Repo{r.Repo, r.World.NewRepo(r.Owner, "second"), r.World.NewRepo(r.Owner, "third")}
	listings := r.countRequests("/members")
	round := func(want int32, members string) {
		t.Helper()
		for _, r.Repo = range repos {
			r.backfill()
		}
		if got := listings.Swap(0); got != want {
			t.Errorf("members were listed %d times, want %d", got, want)
		}
		r.Want(members, `SELECT login, count(*) FROM maintainers WHERE association = 'MEMBER' GROUP BY 1 ORDER BY 1`)
	}
	round(1, "ann 3; bob 3")
	round(0, "ann 3; bob 3")
	r.World.Leave(r.Owner, r.Bob, r.Ann) // whose webhook is lost
	round(1, "ann 3")
	if r.read(schedule.Request{Full: true}); listings.Load() != 1 {
		t.Errorf("a full read listed the members %d times", listings.Load())
	}
}

func TestWebhooksBringAListingOn(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	target, cy := r.Open(forge.Issue), r.World.NewAccount("cy", forge.User)
	r.serve(r.credentials...)
	r.backfill()
	r.Query(`UPDATE lt_syncs SET next_read_at = now() + interval '10 minutes'`)
	r.Await("0", `SELECT count(*) FROM lt_runs WHERE finished_at IS NULL`)
	runs := r.Query(`SELECT count(*) FROM lt_runs`)
	for _, c := range []struct {
		act  func()
		want string
	}{
		{func() { r.World.SetRole(r.Repo, r.Bob, forge.RoleRead, r.Ann) }, "ann write; bob read"},
		{func() { r.World.SetTeamRole(r.Repo, forge.RoleMaintain, r.Ann) }, "ann maintain; bob read"},
		{func() { r.World.Join(r.Owner, cy, r.Ann) }, "ann maintain; bob read; cy maintain"},
		{func() { r.World.SetMemberRole(r.Owner, cy, forge.RoleTriage, r.Ann) }, "ann maintain; bob read; cy triage"},
		{func() {
			r.World.SetRole(r.Repo, r.Bob, forge.RoleAdmin, r.Ann)
			r.Courier.Take()
			r.World.AddLabel(target, r.Bug, r.Bob)
		}, "ann maintain; bob admin; cy triage"},
	} {
		c.act()
		r.Flush()
		// Each look ends the pause between listings.
		r.Await(c.want, `WITH hurry AS (UPDATE lt_syncs SET roles_not_before = now()) `+rolesSQL)
	}
	r.Want("true", `SELECT roles_listed_at > received_at FROM lt_repos, lt_sightings`)
	r.Want(runs, `SELECT count(*) FROM lt_runs`)
}

func TestAFailedListingChangesNothingAndSaysWhy(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{DenyCollaborators: true})
	want := func(known bool, why string) {
		t.Helper()
		r.backfill()
		s := r.status().Repos[0]
		if s.RolesKnown != known || (s.RolesError == nil) != (why == "") || why != "" && !strings.Contains(*s.RolesError, why) || s.LastError != nil {
			t.Errorf("want roles known %t and an error with %q, got %+v", known, why, s)
		}
	}
	want(false, "push access")

	members := []*forge.Account{r.Ann}
	for i := range 150 {
		members = append(members, r.World.NewAccount(fmt.Sprint("member", i), forge.User))
	}
	r.World.SetMembers(r.Owner, members...)
	r.hub.SetBehaviour(fakegithub.Behaviour{})
	want(true, "")
	const sql = `SELECT (SELECT count(*) FROM lt_roles WHERE valid_until = 'infinity'), (SELECT count(*) FROM maintainers), roles_listed_at FROM lt_repos`
	stored := r.Query(sql)

	r.World.Leave(r.Owner, r.Ann, r.Ann)
	pages := 0
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if strings.HasSuffix(req.Path, "/collaborators") {
			if pages++; pages == 2 {
				return fakegithub.Timeout502
			}
		}
		return fakegithub.NoFault
	})
	want(true, "502")
	r.Want(stored, sql)

	r.World.SetMembers(r.Owner)
	want(true, "lists nobody")
	r.Want(stored, sql)
}
