package github

import (
	"fmt"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// fakeRepo is acme/widgets on a fake GitHub.
type fakeRepo struct {
	*forge.World
	fake     *fakegithub.Server
	reader   provider.Reader
	repo     *forge.Repo
	ann, bob *forge.Account
}

func newFakeRepo(t *testing.T, o fakegithub.Options) *fakeRepo {
	f := &fakeRepo{World: forge.New()}
	f.Clock.Set(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	f.repo = f.NewRepo(f.NewAccount("acme", forge.Org), "widgets")
	f.ann, f.bob = f.NewAccount("ann", forge.User), f.NewAccount("bob", forge.User)
	var err error
	if f.fake, err = fakegithub.New(f.World, o); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(f.fake)
	t.Cleanup(server.Close)
	endpoints, err := NewEndpoints(server.URL+"/api/v3", "")
	if err != nil {
		t.Fatal(err)
	}
	f.reader = NewSource(endpoints, fakegithub.Token).Open(timeline.Repo{FullName: "acme/widgets"})
	return f
}

func TestStatesAreReportedAsTheTimelineHasThem(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile(testrig.Reference(t, "github", "schema.graphql"))
	if err != nil {
		t.Fatal(err)
	}
	f := newFakeRepo(t, fakegithub.Options{Schema: string(schema)})
	issue, pull := f.Open(f.repo, forge.Issue, f.ann, "x"), f.OpenDraft(f.repo, f.ann, "y")
	f.OpenDraft(f.repo, f.ann, "z")
	f.Close(issue, f.bob, forge.RecordedTwice)
	f.Reopen(issue, f.ann, forge.NullActor)
	f.SetDraft(pull, false, f.ann)
	f.SetDraft(pull, true, f.bob)
	f.SetDraft(pull, false, f.ann)
	f.Merge(pull, f.bob, forge.RecordedLate)
	want := []string{
		"false: closed/bob 00 closed/bob 00 reopened/ 00",
		"false: ready/ann 00 drafted/bob 00 ready/ann 00 merged/bob 01 closed/bob 01",
		"true:",
	}
	spell := func(s timeline.Snapshot) string {
		text := fmt.Sprint(s.Draft, ":")
		for i, e := range s.States {
			text += fmt.Sprintf(" %s/%s %s", e.Action, e.Actor.Login, e.At.Format("05"))
			if e.ID <= 0 || i > 0 && e.Order <= s.States[i-1].Order || s.StateHistory != timeline.AllStates || s.Through != 0 {
				t.Errorf("snapshot %+v", s)
			}
		}
		return text
	}

	var walked, read []string
	var keys []timeline.TargetKey
	for _, cursor := range []string{"", pullsPrefix} {
		page, err := f.reader.List(t.Context(), provider.Listing{Size: pageSize, Cursor: cursor})
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range page.Snapshots {
			walked, keys = append(walked, spell(s)), append(keys, s.TargetKey)
		}
	}
	for _, batch := range [][]timeline.TargetKey{keys[:2], keys[2:]} {
		outcomes, err := f.reader.Read(t.Context(), batch)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range outcomes {
			read = append(read, spell(*o.Snapshot))
		}
	}
	if !reflect.DeepEqual(walked, want) || !reflect.DeepEqual(read, want) || f.reader.Usage().Points != 4 {
		t.Errorf("for %d points, walked %q\nand read %q\nwant %q", f.reader.Usage().Points, walked, read, want)
	}
}

func TestAFullBatchIsOnePointAndASmallQuery(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	var keys []timeline.TargetKey
	for i := range pageSize {
		target := f.Open(f.repo, []forge.TargetType{forge.Issue, forge.PR}[i%2], f.ann, "x")
		keys = append(keys, timeline.TargetKey{Type: timeline.TargetType(target.Type), Number: target.Number})
	}
	_, err := f.reader.Read(t.Context(), keys)
	size := len(f.fake.Queries()[0])
	if t.Log(size, "bytes"); err != nil || size > 9<<10 || f.reader.Usage().Points != 1 {
		t.Errorf("%d points, %v", f.reader.Usage().Points, err)
	}
}

func (f *fakeRepo) people(t *testing.T, last provider.Rosters) (provider.People, map[string]string) {
	t.Helper()
	people, err := f.reader.People(t.Context(), last)
	if err != nil {
		t.Fatal(err)
	}
	byLogin := map[string]string{}
	for _, g := range people.Grants {
		byLogin[g.Login] = string(g.Role)
	}
	for _, m := range people.Maintainers {
		byLogin[m.Login] = strings.TrimSuffix(byLogin[m.Login], " COLLABORATOR") + " " + m.Association
	}
	return people, byLogin
}

func TestEveryPermissionHasItsRole(t *testing.T) {
	t.Parallel()
	f := newFakeRepo(t, fakegithub.Options{})
	f.SetMembers(f.repo.Owner, f.ann)
	f.SetMemberRole(f.repo.Owner, f.ann, forge.RoleRead, f.bob)
	want := map[string]string{"ann": "read MEMBER"}
	for _, role := range []forge.Role{forge.RoleRead, forge.RoleTriage, forge.RoleWrite, forge.RoleCustom, forge.RoleMaintain, forge.RoleAdmin} {
		f.SetRole(f.repo, f.NewAccount(string(role), forge.User), role, f.bob)
		want[string(role)] = string(role.Common()) + " COLLABORATOR"
	}
	for _, denied := range []bool{false, true} {
		f.fake.SetBehaviour(fakegithub.Behaviour{DenyMembers: denied})
		if _, got := f.people(t, provider.Rosters{}); !reflect.DeepEqual(got, want) {
			t.Errorf("members denied %t: got %v, want %v", denied, got, want)
		}
	}
}

func TestUnchangedListsAreFreeAndAFullPageHidesNobody(t *testing.T) {
	t.Parallel()
	// Half of the requests are kept in reserve, so that listings which cost any would soon fail.
	f := newFakeRepo(t, fakegithub.Options{Points: 14})
	var members []*forge.Account
	for i := range peoplePerPage {
		members = append(members, f.NewAccount(fmt.Sprint("member", i), forge.User))
	}
	f.SetMembers(f.repo.Owner, members...)
	people, _ := f.people(t, provider.Rosters{})
	for range 5 {
		people, _ = f.people(t, people.Rosters)
	}
	f.SetRole(f.repo, f.NewAccount("newcomer", forge.User), forge.RoleAdmin, f.ann)
	if _, got := f.people(t, people.Rosters); len(got) != peoplePerPage+1 || got["newcomer"] != "admin COLLABORATOR" {
		t.Errorf("listed %d, the newcomer as %q", len(got), got["newcomer"])
	}
}
