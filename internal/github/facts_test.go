package github

import (
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// sourceOn returns a source for the fake, which takes it for a host.
func (f *fakeRepo) sourceOn(t *testing.T, host string) *Source {
	server := httptest.NewServer(f.fake)
	t.Cleanup(server.Close)
	endpoints, err := NewEndpoints(server.URL+"/api/v3", "")
	if endpoints.Host = host; err != nil {
		t.Fatal(err)
	}
	return NewSource(endpoints, fakegithub.Token)
}

// described returns the repository as its own read shows it, and as a shared request does.
func described(t *testing.T, source *Source) (alone, shared timeline.Repo) {
	t.Helper()
	c, err := source.Open(timeline.Repo{FullName: "acme/widgets"}).Catalogue(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	changes, _, err := source.ListBatch(t.Context(), []provider.Since{{Repo: timeline.Repo{RepoKey: c.Repo.RepoKey, FullName: "acme/widgets"}}})
	if err != nil || changes[0] == nil {
		t.Fatalf("no changes: %v", err)
	}
	return c.Repo, changes[0].Repo
}

func TestARepositorysOwnerAndDefaultBranch(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile(testrig.Reference(t, "github", "schema.graphql"))
	if err != nil {
		t.Fatal(err)
	}
	f := newFakeRepo(t, fakegithub.Options{Schema: string(schema)})
	f.SetDefaultBranch(f.repo, "trunk", f.ann)
	if alone, shared := described(t, f.sourceOn(t, dotCom)); alone != shared || alone.OwnerID != f.repo.Owner.ID || alone.DefaultBranch != "trunk" {
		t.Errorf("got %+v and %+v", alone, shared)
	}
	f.fake.SetBehaviour(fakegithub.Behaviour{DenyBranch: true})
	if alone, shared := described(t, f.sourceOn(t, dotCom)); alone.DefaultBranch != "trunk" || shared.DefaultBranch != "" {
		t.Errorf("with the branch refused: got %+v and %+v", alone, shared)
	}
}

func TestAnEnterpriseServerInPrivateModeHasNoPublicRepository(t *testing.T) {
	t.Parallel()
	for _, privateMode := range []bool{false, true} {
		f := newFakeRepo(t, fakegithub.Options{Behaviour: fakegithub.Behaviour{PrivateMode: privateMode}})
		if alone, shared := described(t, f.sourceOn(t, "git.example")); alone.Private != privateMode || shared.Private != privateMode {
			t.Errorf("private mode %t: got %+v and %+v", privateMode, alone, shared)
		}
	}
	for host, want := range map[string]bool{dotCom: false, "git.example": true} {
		d, err := decode(host, "repository", []byte(`{"action":"publicized","repository":{"id":9,"full_name":"acme/widgets"}}`))
		if err != nil || d.Repo.PublicUnproven != want {
			t.Errorf("a webhook from %s: got %+v, %v", host, d.Repo, err)
		}
	}
}

func TestAnArchivedPullRequestIsConfidential(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	pull := f.Open(f.repo, forge.PR, f.bob, "Abuse")
	f.Close(pull, f.ann)
	f.Archive(pull, f.ann)
	// An Enterprise Server is not asked, since it may not know the event.
	for host, want := range map[string]bool{dotCom: true, "git.example": false} {
		outcomes, err := f.sourceOn(t, host).Open(timeline.Repo{FullName: "acme/widgets"}).Read(t.Context(), []timeline.TargetKey{{Type: timeline.PR, Number: pull.Number}})
		if err != nil || outcomes[0].Snapshot == nil || outcomes[0].Snapshot.Confidential != want {
			t.Errorf("on %s: got %+v, %v", host, outcomes, err)
		}
	}
}

func TestACustomRoleOnABaseOfReadIsUnknown(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	f.SetRole(f.repo, f.bob, forge.RoleCustomRead, f.ann)
	if people, got := f.people(t, provider.Rosters{}); got["bob"] != "unknown COLLABORATOR" || people.Gap != "" || !strings.Contains(people.Doubt(), "custom role") {
		t.Errorf("got %v, and the doubt %q", got, people.Doubt())
	}
}

func TestAListIsPartialIfOnlyPublicMembersAreShown(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	f.SetMembers(f.repo.Owner, f.ann, f.bob)
	f.SetRole(f.repo, f.NewAccount("outsider", forge.User), forge.RoleTriage, f.ann)
	whole, _ := f.people(t, provider.Rosters{})
	f.fake.SetBehaviour(fakegithub.Behaviour{PublicMembers: []*forge.Account{f.ann}})
	people, got := f.people(t, provider.Rosters{})
	if whole.Gap != "" || !strings.Contains(people.Gap, "private members") || got["bob"] != "write MEMBER" || got["outsider"] != "triage COLLABORATOR" {
		t.Errorf("got %v, and the gaps %q and %q", got, whole.Gap, people.Gap)
	}

	// Members that were listed a while ago, for another repository, prove no gap.
	f.fake.SetBehaviour(fakegithub.Behaviour{})
	if people, _ = f.people(t, provider.Rosters{Members: people.Rosters.Members, MembersAreFresh: true}); people.Gap != "" {
		t.Errorf("with an old list of members: %q", people.Gap)
	}
}

func TestAnAppWithoutTheMembersPermissionHasAPartialList(t *testing.T) {
	t.Parallel()
	public, private := fakegithub.AppKey()
	for _, ungranted := range [][]string{nil, {"members"}} {
		f := newFakeRepo(t, fakegithub.Options{AppID: 7, AppKey: public})
		f.SetMembers(f.repo.Owner, f.ann, f.bob)
		if ungranted != nil {
			f.fake.SetBehaviour(fakegithub.Behaviour{Setup: fakegithub.Setup{Ungranted: ungranted}, PublicMembers: []*forge.Account{f.ann}, HideTheirAccess: true})
		}
		app, err := NewApp(f.sourceOn(t, dotCom).Endpoints, "7", []byte(private))
		if err != nil {
			t.Fatal(err)
		}
		f.reader = app.Open(timeline.Repo{FullName: "acme/widgets", CredentialKey: timeline.CredentialKey(f.fake.Install(f.repo.Owner))})
		if people, _ := f.people(t, provider.Rosters{}); (people.Gap != "") != slices.Contains(ungranted, "members") {
			t.Errorf("without %v: the gap is %q", ungranted, people.Gap)
		}
	}
}
