package github

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	gogithub "github.com/google/go-github/v66/github"
	"golang.org/x/sync/semaphore"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// App reads a GitHub as an App, with a token for each installation.
type App struct {
	*Source
	issuer string
	key    *rsa.PrivateKey
	offset atomic.Int64 // how far GitHub's clock is ahead of ours, in nanoseconds

	byOwner sync.Map // the installations as last listed, by their owners' ids
}

// NewApp returns a source that signs in as the App with that id and PEM private key.
func NewApp(e Endpoints, id string, keyPEM []byte) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(keyPEM)
	if err != nil {
		return nil, timeline.Errorf(timeline.ErrInvalid, "GITHUB_PRIVATE_KEY_PATH or GITHUB_PRIVATE_KEY must give the .pem file from the App's settings: %w", err)
	}
	a := &App{issuer: id, key: key}
	a.Source = &Source{Endpoints: e, fingerprint: "app-" + id, transport: http.DefaultTransport}
	var mu sync.Mutex
	sources := map[timeline.CredentialKey]*installationTokens{}
	a.tokens = func(installation timeline.CredentialKey) tokenSource {
		mu.Lock()
		defer mu.Unlock()
		if sources[installation] == nil {
			sources[installation] = &installationTokens{app: a, id: int64(installation), turn: semaphore.NewWeighted(1)}
		}
		return sources[installation]
	}
	return a, nil
}

// Account implements provider.Source.
func (a *App) Account(installation timeline.CredentialKey) provider.Account {
	return provider.Account{Host: a.Host(), CredentialKey: installation, Fingerprint: a.fingerprint}
}

func (a *App) apps() *gogithub.AppsService { return a.restClient(a.client(appTokens{a})).Apps }

// KeyName implements provider.Locator.
func (*App) KeyName() string { return "installation" }

// Locate implements provider.Locator.
func (a *App) Locate(ctx context.Context, repo timeline.Repo) (timeline.CredentialKey, error) {
	owner, name, _ := strings.Cut(repo.FullName, "/")
	found, resp, err := a.apps().FindRepositoryInstallation(ctx, owner, name)
	if status := statusOf(resp); status == http.StatusMovedPermanently {
		// A former name redirects to the repository's id.
		if _, after, ok := strings.Cut(resp.Header.Get("Location"), "/repositories/"); ok {
			repo.ID, _ = strconv.ParseInt(strings.TrimSuffix(after, "/installation"), 10, 64)
		}
	}
	if status := statusOf(resp); repo.ID != 0 && (status == http.StatusMovedPermanently || status == http.StatusNotFound) {
		found, resp, err = a.apps().FindRepositoryInstallationByID(ctx, repo.ID)
	}
	if statusOf(resp) == http.StatusNotFound {
		return 0, timeline.Errorf(provider.ErrOutOfReach, "the App is not installed on %s, or there is no such repository: check the name, and install the App on it", repo.FullName)
	}
	if err != nil {
		return 0, fmt.Errorf("find the installation of %s: %w", repo.FullName, restError(resp, err))
	}
	return timeline.CredentialKey(found.GetID()), nil
}

// Attempts implements provider.Redeliverer.
func (a *App) Attempts(ctx context.Context, since time.Time, cursor string) ([]provider.Attempt, string, error) {
	log, resp, err := a.apps().ListHookDeliveries(ctx, &gogithub.ListCursorOptions{PerPage: 100, Cursor: cursor})
	if err != nil {
		return nil, "", fmt.Errorf("list the App's deliveries: %w", restError(resp, err))
	}
	var page []provider.Attempt
	for _, d := range log {
		if d.GetDeliveredAt().Before(since) {
			return page, "", nil
		}
		if isUsed(d.GetEvent(), d.GetAction()) {
			page = append(page, provider.Attempt{
				ID: d.GetID(), DeliveryID: timeline.Text(d.GetGUID()), At: d.GetDeliveredAt().Time, Succeeded: d.GetStatusCode()/100 == 2,
			})
		}
	}
	return page, resp.Cursor, nil
}

// Redeliver implements provider.Redeliverer.
func (a *App) Redeliver(ctx context.Context, attemptID int64) error {
	_, resp, err := a.apps().RedeliverHookDelivery(ctx, attemptID)
	if _, accepted := errors.AsType[*gogithub.AcceptedError](err); err == nil || accepted {
		return nil
	}
	return fmt.Errorf("ask for a redelivery: %w", restError(resp, err))
}
