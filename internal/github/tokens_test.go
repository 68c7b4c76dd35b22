package github

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// installedApp is an App with one installation, whose first token has been accepted.
type installedApp struct {
	*testing.T
	world  *forge.World
	hub    *fakegithub.Server
	app    *App
	key    timeline.CredentialKey
	onWire func() // if set, runs once while the next reply is on its way
}

func newInstalledApp(t *testing.T) *installedApp {
	world := forge.New()
	public, private := fakegithub.AppKey()
	hub, err := fakegithub.New(world, fakegithub.Options{AppID: 7, AppKey: public})
	if err != nil {
		t.Fatal(err)
	}
	api := httptest.NewServer(hub)
	t.Cleanup(api.Close)
	endpoints, _ := NewEndpoints(api.URL+"/api/v3", "")
	app, err := NewApp(endpoints, "7", []byte(private))
	if err != nil {
		t.Fatal(err)
	}
	a := &installedApp{T: t, world: world, hub: hub, app: app, key: timeline.CredentialKey(hub.Install(world.NewAccount("acme", forge.Org)))}
	app.transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := api.Client().Transport.RoundTrip(req)
		if meanwhile := a.onWire; meanwhile != nil {
			a.onWire = nil
			meanwhile()
		}
		return resp, err
	})
	a.wantAnswer()
	return a
}

func (a *installedApp) ask() error {
	_, resp, err := a.app.restClient(a.app.client(a.app.tokens(a.key))).Apps.ListRepos(a.Context(), nil)
	return restError(resp, err)
}

func (a *installedApp) wantAnswer() {
	a.Helper()
	if err := a.ask(); err != nil {
		a.Fatal(err)
	}
}

func (a *installedApp) wantWait() {
	a.Helper()
	err := a.ask()
	if _, ok := errors.AsType[*provider.RateLimitError](err); !ok {
		a.Fatalf("got %v, want a wait for the new token", err)
	}
}

func (a *installedApp) wantTokensMade(want int) {
	a.Helper()
	if got := a.hub.Stats().Tokens; got != want {
		a.Errorf("%d tokens were made, want %d", got, want)
	}
}

// expireAndDelay ends the present token, and has GitHub refuse later ones as too new.
func (a *installedApp) expireAndDelay() {
	a.hub.ExpireTokens()
	a.hub.SetBehaviour(fakegithub.Behaviour{Flaws: fakegithub.Flaws{TokenDelay: time.Hour}})
}

func TestEveryEndedTokenIsReplacedAtOnce(t *testing.T) {
	a := newInstalledApp(t)
	for range 3 {
		a.hub.ExpireTokens()
		a.wantAnswer()
	}
	a.wantTokensMade(4)
}

func TestAReplacementThatIsNotAcceptedYetIsWaitedFor(t *testing.T) {
	a := newInstalledApp(t)
	a.expireAndDelay()
	a.wantWait()
	a.wantWait()
	a.wantTokensMade(2)
}

func TestALateRefusalOfAnOldTokenLeavesTheNewOne(t *testing.T) {
	a := newInstalledApp(t)
	a.hub.ExpireTokens()
	a.onWire = func() { a.wantAnswer(); a.wantAnswer() }
	a.wantAnswer()
	a.wantTokensMade(2)
}

func TestALateAnswerToAnOldTokenDoesNotVouchForTheNewOne(t *testing.T) {
	a := newInstalledApp(t)
	a.onWire = func() { a.expireAndDelay(); _ = a.ask() }
	a.wantAnswer()
	a.wantWait()
	a.wantTokensMade(2)
}

func TestATokenThatIsSlowToComeHoldsUpNoOtherInstallation(t *testing.T) {
	a := newInstalledApp(t)
	slow := timeline.CredentialKey(a.hub.Install(a.world.NewAccount("slow", forge.Org)))
	asked, release, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	defer close(release)
	a.hub.Before(func(r fakegithub.Request) (none fakegithub.Fault) {
		if strings.HasSuffix(r.Path, "/access_tokens") {
			close(asked)
			<-release
		}
		return none
	})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, err := a.app.tokens(slow).token(ctx)
		ended <- err
	}()
	<-asked
	a.wantAnswer()
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the request for the token ended with %v", err)
	}
}
