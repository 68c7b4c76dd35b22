package doctor

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/provider"
)

func TestAFineGrainedGitLabTokenIsNotBroken(t *testing.T) {
	_, url := migrated(t)
	for forbidden, want := range map[struct{ User, Token bool }]string{
		{}: "", {User: true}: "", {Token: true}: "", {User: true, Token: true}: "warning access: may not read its own role",
	} {
		b := newBed(t, url)
		b.withLab()
		b.lab.SetBehaviour(fakegitlab.Behaviour{Token: fakegitlab.TokenInfo{Scopes: []string{"granular"}, Forbidden: forbidden}})
		if r := b.want(want); !r.OK || !strings.Contains(text(r), "2 read, with 2 label events") {
			t.Errorf("with %+v forbidden:\n%s", forbidden, text(r))
		}
	}
}

func TestAnEnterprisesInstallationIsNoFault(t *testing.T) {
	_, url := migrated(t)
	b := newBed(t, url)
	b.withApp()
	b.hub.Install(b.world.NewAccount("big", fakegithub.Enterprise))
	b.want("")
}

func TestOnePageOfALargeOwnersRepositoriesIsAskedFor(t *testing.T) {
	_, url := migrated(t)
	for _, with := range of((*bed).withToken, (*bed).withApp, (*bed).withLab) {
		b := newBed(t, url)
		for i := range 1000 {
			b.world.NewRepo(b.acme, fmt.Sprint("repo", i))
			b.world.NewRepoWith(b.acme, fmt.Sprint("repo", i), fakegitlab.Settings(b.labRepo.Host))
		}
		with(b)
		var pages atomic.Int32
		count := func(path string) {
			if strings.HasSuffix(path, "/repos") || strings.HasSuffix(path, "/repositories") || strings.HasSuffix(path, "/projects") {
				pages.Add(1)
			}
		}
		b.hub.Before(func(r fakegithub.Request) (none fakegithub.Fault) { count(r.Path); return none })
		b.lab.Before(func(r fakegitlab.Request) (none fakegitlab.Fault) { count(r.Path); return none })
		if b.want(""); pages.Load() != 1 {
			t.Errorf("%s: %d pages were asked for", b.repo, pages.Load())
		}
	}
}

func TestChecksThatWereNotTriedSaySo(t *testing.T) {
	_, url := migrated(t)
	b := newBed(t, url)
	b.withToken()
	whole := b.want("")
	b.repo = "acme/gadgets"
	r := b.want("broken labels")
	for _, c := range r.Checks {
		if c.Subject == b.repo && c.Name != "labels" && (c.Status != provider.Skipped || !strings.Contains(c.Detail, "labels failed")) {
			t.Errorf("got %+v", c)
		}
	}
	if len(r.Checks) != len(whole.Checks) {
		t.Errorf("checks are left out:\n%s", text(r))
	}
}

func TestTheEndOfTheRESTVersionIsReported(t *testing.T) {
	_, url := migrated(t)
	for _, with := range of((*bed).withToken, (*bed).withApp) {
		b, sunset := newBed(t, url), time.Now().UTC().AddDate(0, 6, 0)
		with(b)
		versions := fakegithub.Versions{Sunsets: map[string]time.Time{fakegithub.Version2022: sunset}}
		setup(fakegithub.Setup{Versions: versions})(b)
		b.want("")
		versions.Only2022 = true
		setup(fakegithub.Setup{Versions: versions})(b)
		b.want("warning API version: version 2022-11-28 of its REST API on " + sunset.Format(time.DateOnly))
		b.world.Clock.Set(sunset.Add(time.Hour))
		if r := b.want("broken credential: 410"); !strings.Contains(text(r), "has retired version 2022-11-28") {
			t.Errorf("got\n%s", text(r))
		}
	}
}
