package github

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

func (a *installedApp) hasVersions(v fakegithub.Versions) {
	a.hub.SetBehaviour(fakegithub.Behaviour{Setup: fakegithub.Setup{Versions: v}})
}

func TestThePresentRESTVersionIsSentWhereTheServerHasIt(t *testing.T) {
	a := newInstalledApp(t)
	var sent []string
	wire := a.app.transport
	a.app.transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		sent = append(sent, req.Header.Get(versionHeader))
		return wire.RoundTrip(req)
	})
	a.wantAnswer()
	a.hasVersions(fakegithub.Versions{Only2022: true})
	a.wantAnswer()
	a.wantAnswer()
	if want := []string{fakegithub.Version2026, fakegithub.Version2026, fakegithub.Version2022, fakegithub.Version2022}; !slices.Equal(sent, want) {
		t.Errorf("sent %q, want %q", sent, want)
	}
}

func TestARetiredRESTVersionDeletesNoIssue(t *testing.T) {
	a := newInstalledApp(t)
	acme, ann := a.world.NewAccount("other", forge.Org), a.world.NewAccount("ann", forge.User)
	from, to := a.world.NewRepo(acme, "from"), a.world.NewRepo(acme, "to")
	issue := a.world.Open(from, forge.Issue, ann, "Moved")
	a.world.Transfer(issue, to, ann, forge.TransferStyle{})
	reader := NewSource(a.app.Endpoints, fakegithub.Token).Open(timeline.Repo{FullName: from.FullName()})
	past := a.world.Clock.Now().Add(-time.Hour)
	for retired, want := range map[string]timeline.Gone{fakegithub.Version2022: timeline.Transferred, fakegithub.Version2026: timeline.Missing} {
		a.hasVersions(fakegithub.Versions{Sunsets: map[string]time.Time{retired: past}})
		got, err := reader.Read(t.Context(), []timeline.TargetKey{{Type: timeline.Issue, Number: 1}})
		if err != nil || got[0].Gone != want {
			t.Errorf("with %s retired: %+v, %v; want %s", retired, got, err, want)
		}
	}
}

func TestAnEnterprisesInstallationHookIsIgnored(t *testing.T) {
	d, err := decode("github.com", "installation", []byte(`{"action": "created", "installation": {"id": 7, "target_type": "Enterprise", "account": {"id": 1, "slug": "big"}}}`))
	if err != nil || d.HasEffect() {
		t.Errorf("got %+v, %v", d, err)
	}
}
