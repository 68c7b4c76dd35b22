package gitlab

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
)

func TestEveryLevelHasItsRoleAndAssociation(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{MaxPerPage: 3}})
	for _, role := range forge.AllRoles() {
		b.SetRole(b.repo, b.NewAccount(string(role), forge.User), role, b.ann)
	}
	for _, why := range []string{"blocked", "ldap_blocked", "deactivated", "banned", "blocked_pending_approval"} {
		a := b.NewAccount(why, forge.User)
		b.SetRole(b.repo, a, forge.RoleAdmin, b.ann)
		b.Block(a, why)
	}
	people, got := must(b.reader(b.repo).People(t.Context(), provider.Rosters{})), map[string]string{}
	for _, g := range people.Grants {
		got[g.Login] = string(g.Role)
	}
	for _, m := range people.Maintainers {
		got[m.Login] += " " + m.Association
	}
	want := map[string]string{
		"read": "read", "planner": "triage COLLABORATOR", "triage": "triage COLLABORATOR", "security manager": "triage COLLABORATOR",
		"write": "write MEMBER", "release manager": "write MEMBER", "maintain": "maintain MEMBER", "admin": "admin OWNER",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSomeoneLeavingDuringAListingHidesNobodyElse(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{MaxPerPage: 2}})
	b.SetMembers(b.repo.Owner, b.ann, b.bob, b.NewAccount("cy", forge.User), b.NewAccount("di", forge.User))
	b.fake.Before(func(r fakegitlab.Request) fakegitlab.Fault {
		if r.N == 2 {
			b.Leave(b.repo.Owner, b.ann, b.ann)
		}
		return fakegitlab.NoFault
	})
	first := must(b.reader(b.repo).People(t.Context(), provider.Rosters{}))
	var logins []string
	for _, g := range first.Grants {
		logins = append(logins, g.Login)
	}
	if fmt.Sprint(logins) != "[bob cy di]" {
		t.Errorf("listed %v", logins)
	}

	// A page that has not changed is taken from the last listing.
	first.Rosters.Access[0].Grants[0].Login = "remembered"
	if again := must(b.reader(b.repo).People(t.Context(), first.Rosters)); !slices.Equal(again.Grants, first.Rosters.Access.Grants()) {
		t.Errorf("listed again: %v", again.Grants)
	}
}
