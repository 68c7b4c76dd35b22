package store_test

import (
	"testing"

	"labeltrail/internal/timeline"
)

const (
	rolesThenSQL = `SELECT actor_login, actor_role, actor_role_basis FROM label_history ORDER BY "timestamp"`
	periodsSQL   = `
		SELECT actor_login, role, to_char(first_seen_at AT TIME ZONE 'UTC', 'DD'), to_char(last_seen_at AT TIME ZONE 'UTC', 'DD'), current
		FROM label_actor_roles ORDER BY actor_github_id, first_seen_at`
)

type roles = map[timeline.Actor]timeline.Role

func (b *bed) listRoles(onDay int, listed roles) {
	b.Helper()
	var grants []timeline.Grant
	for actor, role := range listed {
		grants = append(grants, timeline.Grant{Actor: actor, Role: role})
	}
	b.must(b.store.SetRoles(b.Context(), b.repo, day(onDay), grants))
}

// labelOn makes an account label an issue of its own on each of some days.
func (b *bed) labelOn(by timeline.Actor, days ...int) {
	for _, n := range days {
		b.read(b.now(), issue(n, added(int64(n), bug, by, day(n))))
	}
}

func TestARoleIsTheOneAtTheTime(t *testing.T) {
	b := newBed(t)
	b.labelOn(bob, 2, 6, 12, 17, 22)
	b.Want("<nil> <nil>", `SELECT DISTINCT actor_role, actor_role_basis FROM label_history`)

	b.listRoles(5, roles{bob: timeline.RoleTriage})
	b.listRoles(10, roles{bob: timeline.RoleTriage})
	b.listRoles(15, roles{bob: timeline.RoleAdmin})
	b.listRoles(20, roles{bob: timeline.RoleAdmin})
	b.Want("bob triage assumed; bob triage observed; bob admin changing; bob admin observed; bob admin pending", rolesThenSQL)
	b.Want("bob triage 05 10 false; bob admin 15 20 true", periodsSQL)

	// While a role may have been either, it counts as the higher.
	b.listRoles(25, roles{bob: timeline.RoleRead})
	b.Want("admin changing", `SELECT actor_role, actor_role_basis FROM label_history WHERE target_number = 22`)
}

func TestAnAccountThatIsNotListedHasNoRole(t *testing.T) {
	b := newBed(t)
	b.labelOn(cy, 2, 7, 12, 17, 22)
	b.labelOn(timeline.Actor{}, 23)
	b.listRoles(5, roles{ann: timeline.RoleAdmin})
	b.listRoles(10, roles{ann: timeline.RoleAdmin})
	b.listRoles(15, roles{ann: timeline.RoleAdmin, cy: timeline.RoleWrite})
	b.listRoles(20, roles{ann: timeline.RoleAdmin})
	b.listRoles(25, roles{ann: timeline.RoleAdmin})
	b.Want("cy none assumed; cy none observed; cy write changing; cy write changing; cy none observed; <nil> <nil> <nil>", rolesThenSQL)
	b.Want("ann admin 05 25 true; cy write 15 15 false", periodsSQL)
}

func TestAListingWritesOnlyWhatChanged(t *testing.T) {
	b := newBed(t)
	b.labelOn(bob, 2)
	list := func(onDay int, listed roles) string { return b.writesOf(func() { b.listRoles(onDay, listed) }) }
	b.equal("the first", list(10, roles{ann: timeline.RoleAdmin, bob: timeline.RoleWrite}), "lt_observations:3 lt_periods:2 lt_repos:1 lt_roles:2")
	b.equal("the same again", list(11, roles{ann: timeline.RoleAdmin, bob: timeline.RoleWrite}), "lt_repos:1")
	b.equal("an empty one", list(12, nil), "")
	b.equal("an older one", list(9, roles{ann: timeline.RoleRead}), "")
	b.equal("a new login", list(13, roles{ann: timeline.RoleAdmin, {ID: bob.ID, Login: "robert"}: timeline.RoleWrite}), "lt_observations:2 lt_repos:1 lt_roles:1")
	b.Want("ann admin 10 13 true; robert write 10 13 true", periodsSQL)
}

func TestAnAccountThatAPartialListLacksHasNoKnownRole(t *testing.T) {
	b := newBed(t)
	b.labelOn(bob, 2, 7, 12, 17, 22, 27)
	b.labelOn(cy, 3, 8, 13, 18, 23, 28)
	some := func(onDay int) {
		b.must(b.store.SetSomeRoles(t.Context(), b.repo, day(onDay), []timeline.Grant{{Actor: ann, Role: timeline.RoleAdmin}}))
	}
	whole := roles{ann: timeline.RoleAdmin, bob: timeline.RoleWrite}
	b.listRoles(5, whole)
	b.listRoles(10, whole)
	some(15)
	some(20)
	b.listRoles(25, roles{ann: timeline.RoleAdmin})
	const sql = `SELECT actor_role, actor_role_basis FROM label_history WHERE actor_login = $1 ORDER BY "timestamp"`
	b.Want("write assumed; write observed; write changing; <nil> <nil>; <nil> <nil>; none pending", sql, "bob")
	b.Want("none assumed; none observed; <nil> <nil>; <nil> <nil>; <nil> <nil>; none pending", sql, "cy")
	b.Want("3; 8; 27; 28", `SELECT target_number FROM label_signs() WHERE sign = 'not_maintainer' ORDER BY 1`)
}

func TestARoleThatMayAllowLabellingIsUnknown(t *testing.T) {
	b := newBed(t)
	b.labelOn(bob, 2, 7, 12)
	b.listRoles(5, roles{bob: timeline.RoleUnknown})
	b.listRoles(10, roles{bob: timeline.RoleRead})
	b.Want("bob <nil> <nil>; bob <nil> <nil>; bob read pending", rolesThenSQL)
	b.Want("12", `SELECT target_number FROM label_signs() WHERE sign = 'not_maintainer'`)
	b.Want("bob <nil> 05 05 false; bob read 10 10 true", periodsSQL)
}

func TestUnchangedMaintainersAreNotWritten(t *testing.T) {
	b := newBed(t)
	set := func(bobIs string) string {
		return b.writesOf(func() {
			b.must(b.store.SetMaintainers(t.Context(), b.repo, []timeline.Maintainer{{Actor: ann, Association: timeline.Owner}, {Actor: bob, Association: bobIs}}))
		})
	}
	b.equal("the first", set(timeline.Member), "maintainers:2")
	b.equal("the same again", set(timeline.Member), "")
	b.Want("0", `SELECT count(*) FROM maintainers WHERE xmax <> '0'`) // nor locked
	b.equal("a change", set(timeline.Collaborator), "maintainers:1")
}
