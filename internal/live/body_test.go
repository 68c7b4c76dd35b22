package live

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"labeltrail/internal/gitlab"
	"labeltrail/internal/testrig"
)

func padded(body []byte, size int) []byte {
	return append(body, bytes.Repeat([]byte(" "), size-len(body))...)
}

func TestLargeBodiesCrowdOutNoMediumOne(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	b.must(b.bodies.large.Acquire(t.Context(), largeBodies))
	if w := b.post("issues", "medium", padded(labeled(1, 1, 1), mediumBody)); w.Code != http.StatusAccepted {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
	if !b.bodies.medium.TryAcquire(mediumBodies) {
		t.Error("its permit was kept")
	}
}

func TestAnInstallationKeepsItsPermitUntilItIsStored(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	tx, err := b.Store.DB.Begin(t.Context())
	b.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `LOCK TABLE lt_repos`)
	b.must(err)
	status := make(chan int)
	go func() {
		status <- b.post("installation", "list", padded([]byte(`{"action":"created","installation":{"id":1},"repositories":[{"id":1,"full_name":"acme/one"}]}`), 2*mediumBody)).Code
	}()
	testrig.Eventually(t, testPatience, "its claim", func() bool { return b.ask(`SELECT status FROM processed_events`) == "pending" })
	if b.bodies.large.TryAcquire(largeBodies) {
		t.Fatal("the permit was released while the list was in memory")
	}
	b.must(tx.Rollback(t.Context()))
	if code := <-status; code != http.StatusAccepted || !b.bodies.large.TryAcquire(largeBodies) {
		t.Errorf("got %d, or the permit was kept", code)
	}
}

func TestGitLabDeliveryOfTooManyLabelsIsRefused(t *testing.T) {
	t.Parallel()
	b := newBed(t, testrig.Database(t))
	hook, err := gitlab.NewWebhook("gitlab.com", "", hookSecret)
	b.must(err)
	for count, want := range map[int]string{maxSightings + 1: "over 10000 labels", 100_001: "over 100,000 members"} {
		labels := make([]string, count)
		for i := range labels {
			labels[i] = fmt.Sprintf(`{"id":%d,"title":"x"}`, i+1)
		}
		r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"object_kind":"issue","project":{"id":1,"path_with_namespace":"acme/one"},
			"object_attributes":{"id":1,"iid":1,"action":"update"},"changes":{"labels":{"previous":[],"current":[`+strings.Join(labels, ",")+`]}}}`))
		r.Header.Set("X-Gitlab-Token", hookSecret)
		w := httptest.NewRecorder()
		if b.Handler(hook).ServeHTTP(w, r); w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%d labels: got %d %s", count, w.Code, w.Body)
		}
	}
}
