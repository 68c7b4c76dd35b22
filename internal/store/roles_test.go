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
	b.equal("the first", list(10, roles{ann: timeline.RoleAdmin, bob: timeline.RoleWrite}), "lt_repos:1 lt_roles:2")
	b.equal("the same again", list(11, roles{ann: timeline.RoleAdmin, bob: timeline.RoleWrite}), "lt_repos:1")
	b.equal("an empty one", list(12, nil), "")
	b.equal("an older one", list(9, roles{ann: timeline.RoleRead}), "")
	b.equal("a new login", list(13, roles{ann: timeline.RoleAdmin, {ID: bob.ID, Login: "robert"}: timeline.RoleWrite}), "lt_repos:1 lt_roles:1")
	b.Want("ann admin 10 13 true; robert write 10 13 true", periodsSQL)
}
