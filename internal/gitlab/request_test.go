package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/provider"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func (b *bed) issues(n int) (keys []timeline.TargetKey) {
	for range n {
		keys = append(keys, keyOf(b.issue(b.bug)))
	}
	return keys
}

func TestAnUntouchedTargetCostsOneRequestAndSeveralRunAtOnce(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	var waiting atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	defer time.AfterFunc(20*time.Second, release).Stop()
	b.fake.Before(func(r fakegitlab.Request) fakegitlab.Fault {
		if r.Events {
			if waiting.Add(1) == inFlight {
				release()
			}
			<-full
		}
		return fakegitlab.NoFault
	})
	r := b.reader(b.repo)
	for i, o := range must(r.Read(t.Context(), b.issues(50))) {
		if o.Snapshot == nil || o.Snapshot.Number != i+1 {
			t.Fatalf("outcome %d: %+v", i, o)
		}
	}
	if u, s := r.Usage(), b.fake.Stats(); u.Points != 51 || s.Requests != 51 || s.PeakInFlight != inFlight || u.Limit != 2000 || u.Left != 1949 || u.ResetIn <= 0 {
		t.Errorf("usage %+v, stats %+v", u, s)
	}
}

func TestReadStopsAtTheLimitAndKeepsWhatItHas(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Points: 21})
	read := 0
	for _, o := range must(b.reader(b.repo).Read(t.Context(), b.issues(50))) {
		if limit, ok := errors.AsType[*provider.RateLimitError](o.Err); o.Snapshot != nil {
			read++
		} else if !ok || limit.Wait <= 0 {
			t.Errorf("outcome %+v", o)
		}
	}
	if s := b.fake.Stats(); read != 20 || s.Requests != 21 {
		t.Errorf("read %d targets in %d requests, want 20 in 21", read, s.Requests)
	}
}

func TestNoFaultPassesForARead(t *testing.T) {
	waits := map[fakegitlab.Fault]time.Duration{
		fakegitlab.RateLimited: 7 * time.Second, fakegitlab.RetryAfterOnly: 7 * time.Second, fakegitlab.QuotaRemains: 7 * time.Second, fakegitlab.BlindLimit: 0,
	}
	kinds := map[fakegitlab.Fault]error{fakegitlab.BadToken: provider.ErrCredentials, fakegitlab.Forbidden: provider.ErrForbidden}
	for _, fault := range fakegitlab.AllFaults() {
		for before := range 4 { // the item, each page of its label events, and its state events
			t.Run(fmt.Sprint(fault, " after ", before), func(t *testing.T) {
				b := newBed(t, fakegitlab.Options{Wait: 7 * time.Second, Behaviour: fakegitlab.Behaviour{MaxPerPage: 1}})
				issue := b.issue(b.bug, b.NewLabel(b.repo, "more", b.ann))
				b.Close(issue, b.ann)
				b.fake.FailNext(append(make([]fakegitlab.Fault, before), fault)...)
				outcomes, err := b.reader(b.repo).Read(t.Context(), []timeline.TargetKey{keyOf(issue)})
				if err == nil {
					err = outcomes[0].Err
				}
				limit, limited := errors.AsType[*provider.RateLimitError](err)
				if wait, want := waits[fault]; err == nil || limited != want || (limited && limit.Wait != wait) || (kinds[fault] != nil && !errors.Is(err, kinds[fault])) {
					t.Errorf("got %#v", err)
				}
			})
		}
	}
}

func stubReader(t *testing.T, h http.HandlerFunc) *reader {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	s := must(NewSource(server.URL, "glpat-hunter2"))
	return s.Open(timeline.Repo{RepoKey: timeline.RepoKey{Host: s.Host(), ID: 1}}).(*reader)
}

func TestTheTokenStaysWithItsHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another host was asked for %s", r.URL) }))
	defer other.Close()
	r := stubReader(t, func(w http.ResponseWriter, r *http.Request) {
		switch page := r.URL.Query().Get("page"); {
		case strings.HasSuffix(r.URL.Path, "/user"):
			fmt.Fprint(w, `{"id":1,"is_admin":true}`)
		case page == "":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case page == "1":
			w.Header().Set("Link", "<"+other.URL+`?page=2>; rel="next"`)
			fmt.Fprint(w, `[]`)
		default:
			fmt.Fprint(w, `[{"id":3,"username":"ann","access_level":50},{"id":4,"access_level":50,"state":"blocked"}]`)
		}
	})
	if _, err := r.Catalogue(t.Context()); err == nil || !strings.Contains(err.Error(), "GITLAB_URL") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a redirect: %v", err)
	}
	if people := must(r.People(t.Context(), provider.Rosters{})); len(people.Maintainers) != 1 {
		t.Errorf("the second page gave %v", people)
	}
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	r := stubReader(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := make([]byte, 1<<16), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	if _, err := r.Catalogue(t.Context()); !errors.Is(err, provider.ErrTooHeavy) {
		t.Errorf("got %v", err)
	}
}

func TestRecordedReplies(t *testing.T) {
	serving := func(name string) *reader {
		body := must(os.ReadFile(testrig.Reference(t, "gitlab", name)))
		return stubReader(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/user") {
				fmt.Fprint(w, `{"id":1,"is_admin":true}`)
				return
			}
			_, _ = w.Write(body)
		})
	}
	for _, name := range []string{"go-scm/issue_events.json", "go-scm/pr_events.json", "gitlab4j/label-events.json", "narkoz-gitlab/resource_label_events.json"} {
		events, err := serving(name).events(t.Context(), timeline.TargetKey{Type: timeline.Issue, Number: 1})
		if err != nil || len(events) == 0 || events[0].Label.Name == "" || events[0].Actor.Login == "" {
			t.Errorf("%s: %+v, %v", name, events, err)
		}
	}
	for _, name := range []string{"go-scm/issues.json", "client-go/get_merge_requests.json"} {
		if page, err := serving(name).List(t.Context(), provider.Listing{Size: 50}); err != nil || len(page.Stubs) == 0 || page.Stubs[0].Status == "" {
			t.Errorf("%s: %+v, %v", name, page, err)
		}
	}
	if people, err := serving("gitlab4j/members.json").People(t.Context(), provider.Rosters{}); err != nil || len(people.Maintainers) == 0 || people.Maintainers[0].Association != timeline.Member {
		t.Errorf("members: %+v, %v", people, err)
	}
}
