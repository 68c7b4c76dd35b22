package gitlab

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

func TestEveryVersionTellsTheSameStory(t *testing.T) {
	for _, behaviour := range []fakegitlab.Behaviour{{}, {WorkItems: true}, {FalseAdds: true, NoUserID: true, Times: fakegitlab.UTC}} {
		t.Run(fmt.Sprintf("%+v", behaviour), func(t *testing.T) {
			courier := forge.NewCourier(forge.Policy{})
			b := newBed(t, fakegitlab.Options{Courier: courier, Secret: "s3cret", SigningToken: signingToken, Behaviour: behaviour})
			low, high := b.NewLabel(b.repo, "p::low", b.ann), b.NewGroupLabel(b.repo.Owner, "p::high")
			issue := b.issue(low)
			b.fake.PressTest(b.repo, forge.Issue, b.NewAccount("tess", forge.User))
			for _, act := range []func(){
				func() { b.EditLabels(issue, b.bob, []*forge.Label{high, b.bug}, nil) },
				func() { b.RemoveLabel(issue, b.bug, b.bob) },
				func() { b.Close(issue, b.ann) },
				func() { b.RenameLabel(high, "p::top", b.ann) },
				func() { b.Reopen(issue, b.ann) },
				func() { b.AddLabel(issue, b.bug, b.ann) },
			} {
				b.Clock.Advance(10 * time.Second)
				act()
			}

			var got []string
			for i, d := range courier.Take() {
				d.Seal(d.Header, d.ID, d.Body)
				parsed := must(must(NewWebhook(b.repo.Host, signingToken, "s3cret")).Parse(d.Header, d.Body))
				if parsed.ID != d.ID || parsed.Repo.FullName != b.repo.FullName() {
					t.Errorf("hook %d: %+v", i, parsed)
				}
				for _, s := range parsed.Target.Sightings {
					if i != 1 || !behaviour.NoUserID { // without ids, a tester cannot be told from the author
						got = append(got, fmt.Sprintf("%s %s/%s at %s", s.Action, s.Label.Name, s.Actor.Login, s.At.Format("04:05")))
					}
				}
			}
			want := []string{
				"labeled p::low/ann at 00:00", "labeled p::high/bob at 00:10", "labeled bug/bob at 00:10", "unlabeled p::low/bob at 00:10",
				"unlabeled bug/bob at 00:10", // updated_at stood still
				"labeled bug/ann at 01:00",
			}
			if !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}
