package gitlab

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// bed is a project in a subgroup, on a fake GitLab under a subpath.
type bed struct {
	*forge.World
	t        *testing.T
	fake     *fakegitlab.Server
	source   provider.Source
	repo     *forge.Repo
	ann, bob *forge.Account
	bug      *forge.Label
}

func newBed(t *testing.T, o fakegitlab.Options) *bed {
	t.Parallel()
	b := &bed{World: forge.New(), t: t}
	b.Clock.Set(time.Date(2026, 3, 1, 12, 0, 0, 123_456_789, time.UTC))
	server := httptest.NewUnstartedServer(nil)
	o.Host = server.Listener.Addr().String() + "/git"
	b.fake = must(fakegitlab.New(b.World, o))
	server.Config.Handler = b.fake
	server.Start()
	t.Cleanup(server.Close)
	b.source = must(NewSource(server.URL+"/git/", fakegitlab.Token))
	b.repo = b.NewRepoWith(b.NewAccount("acme/tools", forge.Org), "widgets", fakegitlab.Settings(o.Host))
	b.ann, b.bob = b.NewAccount("ann", forge.User), b.NewAccount("bob", forge.User)
	b.bug = b.NewLabel(b.repo, "bug", b.ann)
	return b
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (b *bed) reader(r *forge.Repo) provider.Reader {
	return b.source.Open(timeline.Repo{FullName: r.FullName()})
}

func (b *bed) issue(labels ...*forge.Label) *forge.Target {
	return b.Open(b.repo, forge.Issue, b.ann, "Fix it", labels...)
}

func keyOf(t *forge.Target) timeline.TargetKey {
	return timeline.TargetKey{Type: timeline.TargetType(t.Type), Number: t.Number}
}

func (b *bed) outcome(t *forge.Target) provider.Outcome {
	return must(b.reader(t.Repo).Read(b.t.Context(), []timeline.TargetKey{keyOf(t)}))[0]
}

func (b *bed) snapshot(t *forge.Target) *timeline.Snapshot {
	b.t.Helper()
	o := b.outcome(t)
	if o.Snapshot == nil {
		b.t.Fatalf("no snapshot: %+v", o)
	}
	return o.Snapshot
}

// walk lists every page with a new reader, and calls between after each.
func (b *bed) walk(l provider.Listing, between func()) map[timeline.TargetKey]bool {
	seen := map[timeline.TargetKey]bool{}
	for range 1000 {
		page := must(b.reader(b.repo).List(b.t.Context(), l))
		for _, stub := range page.Stubs {
			seen[stub.TargetKey] = true
		}
		if l.Cursor = page.Next; l.Cursor == "" {
			return seen
		}
		between()
	}
	b.t.Fatal("the walk does not end")
	return nil
}

func (b *bed) wantEvents(snap *timeline.Snapshot, want string) {
	b.t.Helper()
	var got []string
	for _, e := range snap.Events {
		got = append(got, fmt.Sprintf("%s %s/%s", e.Action, e.Label.Name, e.Actor.Login))
	}
	if strings.Join(got, ", ") != want {
		b.t.Errorf("events are %q, want %q", got, want)
	}
}
