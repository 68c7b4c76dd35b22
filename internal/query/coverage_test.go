package query_test

import (
	"strings"
	"testing"

	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// wantNotes checks that an answer has one warning that begins so, or none.
func (b bed) wantNotes(scope query.Scope, params, through, warning string) {
	b.Helper()
	notes, got := b.labels(scope, params).Notes, "null"
	if notes.ReadThrough != nil {
		got = when.Format(*notes.ReadThrough)
	}
	if !strings.HasPrefix(got, through) || len(notes.Warnings) != min(len(warning), 1) || !strings.HasPrefix(strings.Join(notes.Warnings, ""), warning) {
		b.Errorf("%s, %s\n got: %s, %q\nwant: %s, %q", scope, params, got, notes.Warnings, through, warning)
	}
}

func TestAnAnswerNamesTheRepositoriesThatItMayLack(t *testing.T) {
	b := newBed(t)
	b.wantNotes(query.Scope{}, "", "null", "no repository has been read here")
	acme, sound, other := query.Scope{Owner: "acme"}, b.Repo("acme/sound"), b.Repo("acme/other")
	sound.Read()
	fine, stuck := other.Open(pr, bob, 1).Add("bounty", ann, 2).Do(timeline.Merge, ann, 3), other.Open(pr, bob, 1)
	const march = "at=merged&period=2025-03"
	b.wantNotes(acme, march, "null", "the history of acme/other has not been read")

	other.Read()
	set := func(table, columns string) {
		b.Exec(`UPDATE lt_syncs SET watermark = '2025-04-02 00:01Z', last_read_at = now(), last_error = NULL, gaps = '{}', archived = false WHERE repo_id = $1`, other.Stored.ID)
		b.Exec(`UPDATE `+table+` SET `+columns+` = $1`, other.Stored.ID)
	}
	set("lt_syncs", "failures = 0 WHERE repo_id")
	b.wantNotes(acme, march, "2025-04-02", "")
	b.wantNotes(acme, "at=2025-04-01", "2025-04-02", "")
	for _, params := range []string{"at=2025-04-02", "at=merged&period=2025-04"} {
		b.wantNotes(acme, params, "2025-04-02", "the question reaches past 2025-04-02T00:00:00Z, which is as far as labeltrail has read acme/other")
	}
	b.wantNotes(fine.Scope(), "at=2025-05", "20", "") // it has had a read of its own since

	set("lt_syncs", "last_error = 'SAML' WHERE repo_id")
	b.wantNotes(acme, march, "2025-04-02", "the last read of acme/other failed")
	b.wantNotes(sound.Scope(), march, "20", "")
	set("lt_syncs", "gaps = '{some}' WHERE repo_id")
	b.wantNotes(acme, march, "null", "some targets of acme/other could not be read")

	set("lt_syncs", "last_read_at = now() - interval '1 day' WHERE repo_id")
	b.wantNotes(acme, march, "2025-04-02", "")
	b.wantNotes(acme, "at=merged", "2025-04-02", "a read of acme/other is overdue")
	set("lt_syncs", "last_read_at = now() - interval '1 day', archived = true, archived_since = now() WHERE repo_id")
	b.wantNotes(acme, "at=2025-05", "2025-04-02", "the question reaches past")
	set("lt_syncs", "last_read_at = now() - interval '1 day', archived = true, archived_since = now() - interval '2 days' WHERE repo_id")
	b.wantNotes(acme, "at=2025-05", "20", "")

	set("lt_targets", "read_failures = 3, read_due_at = now(), read_began_at = '2025-03-05 00:01Z' WHERE number = 2 AND repo_id")
	b.wantNotes(acme, march, "2025-03-05", "some targets of acme/other could not be read")
	b.wantNotes(stuck.Scope(), "", "2025-03-05", "the last read of acme/other pr 2 failed")
	b.wantNotes(fine.Scope(), "at=merged", "20", "")

	set("lt_repos", "tracking = 'untracked' WHERE id")
	b.wantNotes(acme, march, "2025-03-05", "labeltrail no longer reads acme/other")
}

func TestAMergeThatNoReadHasReachedWarns(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	pull := repo.Open(pr, bob, 1)
	repo.Read()
	b.Exec(`UPDATE lt_syncs SET watermark = $1`, querytest.Day(2.5))
	b.Exec(`UPDATE lt_targets SET read_began_at = $1`, querytest.Day(2.5))
	b.wantNotes(repo.Scope(), "at=merged", "2025-03-02", "")
	pull.Do(timeline.Merge, ann, 4).Hook("bounty", ann, 3)
	b.wantNotes(repo.Scope(), "at=merged", "2025-03-02", "the question reaches past")
	b.wantNotes(repo.Scope(), "at=merged&until=2025-03-01", "2025-03-02", "")
	b.Exec(`UPDATE lt_targets SET read_began_at = $1`, querytest.Day(5))
	b.wantNotes(repo.Scope(), "at=merged", "2025-03-02", "")
}
