package gitlab

import (
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
)

func TestAListThatMayLackAnInvitedGroupSaysSo(t *testing.T) {
	for want, behaviour := range map[string]fakegitlab.Behaviour{
		"":                           {},
		"not in the project's group": {ProjectToken: true},
		"before 17.0":                {Before17: true},
	} {
		t.Run(want, func(t *testing.T) {
			b := newBed(t, fakegitlab.Options{})
			b.SetMembers(b.repo.Owner, b.ann, b.bob)
			behaviour.Invited = []*forge.Account{b.bob}
			b.fake.SetBehaviour(behaviour)
			people := must(b.reader(b.repo).People(t.Context(), provider.Rosters{}))
			if whole := len(people.Grants) == 2; whole != (people.Gap == "") || !strings.Contains(people.Gap, want) {
				t.Errorf("got %v, and the gap %q", people.Grants, people.Gap)
			}
		})
	}
}
