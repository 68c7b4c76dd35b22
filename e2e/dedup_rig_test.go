package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
)

// mirrorRig is a rig whose database is a mirror's.
type mirrorRig struct{ hubRig }

func newMirrorRig(t *testing.T, schema string) mirrorRig {
	t.Parallel()
	r := mirrorRig{newHubRig(t, fakegithub.Options{})}
	r.sql(schema)
	return r
}

func (r mirrorRig) sql(sql string, args ...any) {
	r.Helper()
	_, err := r.Pool.Exec(r.Context(), sql, args...)
	r.must(err)
}

// generate makes up a history that ends well before now, and loads the mirror's rows of it.
func (r mirrorRig) generate(o mirror.Options) mirror.History {
	r.Helper()
	r.World.Clock.Set(time.Now().Add(-time.Duration(o.Steps)*time.Hour - 48*time.Hour).Truncate(time.Second))
	h := mirror.Generate(r.World, o)
	r.Courier.Take()
	r.must(mirror.Copy(r.Context(), r.Pool, "label_events", h.Rows))
	return h
}

// write adds a row as the mirror does, and reports whether it was new.
func (r mirrorRig) write(row mirror.Row) bool {
	r.Helper()
	tag, err := r.Pool.Exec(r.Context(), mirror.Insert, row.Values()...)
	r.must(err)
	return tag.RowsAffected() == 1
}

type dedupOutput struct {
	dedup.Report
	Changes  []dedup.ViewChange
	Finished bool
}

func (r mirrorRig) dedup(flags ...string) (out dedupOutput) {
	r.Helper()
	r.must(json.Unmarshal([]byte(r.run(append([]string{"dedup", "--json"}, flags...)...)), &out))
	return out
}

// refused runs a command that must end with an exit code and say some things.
func (r mirrorRig) refused(code int, args string, fragments ...string) {
	r.Helper()
	stdout, stderr, got := r.try(strings.Fields(args)...)
	for _, fragment := range fragments {
		if got != code || !strings.Contains(stderr, fragment) {
			r.Errorf("labeltrail %s: exit %d\n%s%s\nwant exit %d with %q", args, got, stdout, stderr, code, fragment)
		}
	}
}

const (
	mirrorColumns = `id::bigint, repo_full_name, target_number, target_type::text, label_name, action, actor_github_id, actor_login, "timestamp"`
	mirrorRowsSQL = `SELECT ` + mirrorColumns + ` FROM label_events ORDER BY id`
)

// shown returns the views' answers: each present label's actor and role.
func (r mirrorRig) shown() map[string]string {
	r.Helper()
	shown := map[string]string{}
	for line := range strings.SplitSeq(r.Query(`
		SELECT format('%s %s %s %s|%s|%s', repo_full_name, type, number, label_name, actor_github_id, actor_association) FROM (
			SELECT repo_full_name, 'pr' AS type, pr_number AS number, label_name, actor_github_id, actor_association FROM pr_labels_by_actor
			UNION ALL SELECT repo_full_name, 'issue', issue_number, label_name, actor_github_id, actor_association FROM issue_labels_by_actor) v`), "; ") {
		label, credit, _ := strings.Cut(line, "|")
		if _, twice := shown[label]; twice {
			r.Errorf("the views show %s twice", label)
		}
		shown[label] = credit
	}
	delete(shown, "")
	return shown
}

// convert does a dry run and then the real one, and checks all that holds for every run:
// the first changes nothing and foretells the second, whose report matches the table and
// the views, and whose archive gives every row back.
func (r mirrorRig) convert(flags ...string) dedupOutput {
	r.Helper()
	state := func() string { return r.Query(mirror.SchemaDigest) + r.Query(versionsSQL) }
	stateBefore, shownBefore, rowsBefore := state(), r.shown(), r.Query(mirrorRowsSQL)
	first := r.Query(`SELECT to_regclass('lt_imports') IS NULL`) == "true"
	countBefore := len(strings.Split(rowsBefore, "; "))

	dry := r.dedup(append(flags, "--dry-run", "--database-url", r.readOnlyURL())...)
	if state() != stateBefore {
		r.Fatal("the dry run changed the database")
	}
	out := r.dedup(flags...)
	if !reflect.DeepEqual(dry, out) || !out.Finished {
		r.Errorf("the dry run said %+v, and the real one %+v", dry.Total, out.Total)
	}
	r.Want(fmt.Sprint(countBefore-out.Total.Before+out.Total.After), countSQL)

	actors := func(shown map[string]string) map[string]string {
		ids := map[string]string{}
		for label, credit := range shown {
			ids[label], _, _ = strings.Cut(credit, "|")
		}
		return ids
	}
	want := actors(shownBefore)
	for _, c := range out.Changes {
		label := fmt.Sprint(c.Repo, " ", c.Type, " ", c.Number, " ", c.Label)
		was, on := want[label]
		if delete(want, label); c.After != nil {
			want[label] = creditID(c.After)
		}
		is, stillOn := want[label]
		if on != (c.Before != nil) || was != creditID(c.Before) || (was == is && on == stillOn) != (c.Change == dedup.Untied) {
			r.Errorf("%s was on=%v by %q, and the report says %+v", label, on, was, c)
		}
	}
	r.wantShown("by the report", want, actors(r.shown()))

	if first {
		r.Want(rowsBefore, `
			SELECT `+mirrorColumns+` FROM label_events WHERE id NOT IN (SELECT id FROM label_events_archive)
			UNION ALL SELECT `+mirrorColumns+` FROM label_events_archive ORDER BY id`)
	}
	r.wantWholeArchive()
	return out
}

func creditID(c *dedup.Credit) string {
	if c == nil || c.ID == nil {
		return ""
	}
	return *c.ID
}

func (r mirrorRig) readOnlyURL() string {
	join := "?"
	if strings.Contains(r.DBURL, join) {
		join = "&"
	}
	return r.DBURL + join + "default_transaction_read_only=on"
}

func (r mirrorRig) wantShown(when string, want, got map[string]string) {
	r.Helper()
	for _, label := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))))) {
		w, wantOn := want[label]
		if g, on := got[label]; g != w || on != wantOn {
			r.Errorf("%s, %s should be on=%v by %q, and is on=%v by %q", when, label, wantOn, w, on, g)
		}
	}
}

// wantWholeArchive fails unless each archived row points at a row of its own target and action.
func (r mirrorRig) wantWholeArchive() {
	r.Helper()
	r.Want("", `
		SELECT a.id FROM label_events_archive a LEFT JOIN label_events e ON e.id = a.merged_into
		WHERE a.fate <> 'made_up' AND (e.target_number, e.target_type, e.action) IS DISTINCT FROM (a.target_number, a.target_type, a.action)`)
}

// wantNothingToDo fails if another dedup writes a row.
func (r mirrorRig) wantNothingToDo() {
	r.Helper()
	before := r.Query(versionsSQL)
	if out := r.dedup(); out.Total.Imported != 0 || out.Total.Before != out.Total.After || out.Deliveries != 0 || len(out.Changes) != 0 {
		r.Errorf("a second run reports %+v", out)
	}
	r.Want(before, versionsSQL)
}

// rowsOf returns the copy and the hook that the mirror writes for an event.
func rowsOf(e *forge.Event) (copied, hook mirror.Row) {
	t := e.Target
	copied = mirror.Row{
		Repo: t.Repo.FullName(), Type: t.Type, Number: t.Number, Label: e.Label.Name, Action: e.Action,
		ActorID: e.Actor.ID, Login: e.Actor.Login, At: e.At.Truncate(time.Second), Kind: mirror.Copied,
	}
	hook = copied
	hook.At, hook.Kind = copied.At.Add(1250*time.Millisecond), mirror.Hook
	return copied, hook
}

// both writes the mirror's two rows for an event, and lets some time pass.
func (r mirrorRig) both(e *forge.Event) {
	copied, hook := rowsOf(e)
	r.write(hook)
	r.write(copied)
	r.Pass(10 * time.Minute)
}

func seededMirror(t *testing.T) mirrorRig {
	r := newMirrorRig(t, mirror.Schema)
	r.seed()
	return r
}
