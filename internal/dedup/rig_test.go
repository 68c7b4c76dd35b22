package dedup_test

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// bed is a mirror's database.
type bed struct {
	testrig.SQL
	url   string
	store *store.Store
}

func newBed(t *testing.T, schema string) *bed {
	t.Parallel()
	b := &bed{SQL: testrig.SQL{TB: t}, url: testrig.Database(t)}
	b.store = b.connect("application_name", "test")
	b.DB = b.store.DB
	b.Exec(schema)
	return b
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// connect returns a store whose sessions have a setting.
func (b *bed) connect(setting, value string) *store.Store {
	u, err := url.Parse(b.url)
	b.must(err)
	query := u.Query()
	query.Set(setting, value)
	u.RawQuery = query.Encode()
	db, err := pg.Open(b.Context(), u.String())
	b.must(err)
	b.Cleanup(db.Close)
	return store.New(db, 2*time.Minute)
}

// rowsOf returns the two rows that a mirror writes when ann puts bug on a pull request, or takes
// it off: its backfill's copy and its webhook's.
func rowsOf(action forge.Action, minute int) (copied, hook mirror.Row) {
	copied = mirror.Row{
		Repo: "acme/widgets", Type: forge.PR, Number: 1, Label: "bug", Action: action, ActorID: 7, Login: "ann",
		At: time.Date(2025, 3, 1, 0, minute, 0, 0, time.UTC),
	}
	hook = copied
	hook.At = copied.At.Add(1250 * time.Millisecond)
	return copied, hook
}

// write adds rows as the mirror does.
func (b *bed) write(rows ...mirror.Row) {
	b.Helper()
	for _, row := range rows {
		b.Exec(mirror.Insert, row.Values()...)
	}
}

// wantKeyKept fails if the mirror could store a row again.
func (b *bed) wantKeyKept(row mirror.Row) {
	b.Helper()
	b.Want("", mirror.Insert+` RETURNING id`, row.Values()...)
}

var settings, _ = config.Load(func(string) string { return "" }) // the defaults are valid

func options(dryRun bool) dedup.Options {
	return dedup.Options{
		Settings: settings, DryRun: dryRun,
		Say: func(string) {}, Progress: func(string, int, int) {}, Changed: func(dedup.ViewChange) error { return nil },
	}
}

// outcome is a run's report, and its changes to present labels as they are printed.
type outcome struct {
	dedup.Report
	changes string
}

func (b *bed) run(s *store.Store, dryRun bool) (outcome, error) {
	var printed strings.Builder
	o := options(dryRun)
	o.Changed = dedup.NewPrinter(&printed, false, dryRun, func() {}).Change
	report, err := dedup.Run(b.Context(), s, o)
	_, changes, _ := strings.Cut(printed.String(), "\n") // the heading
	return outcome{report, strings.TrimSpace(changes)}, err
}

// convert does a dry run that cannot write, and then the real one, which it must have foretold.
func (b *bed) convert() outcome {
	b.Helper()
	dry, err := b.run(b.connect("default_transaction_read_only", "on"), true)
	b.must(err)
	out, err := b.run(b.store, false)
	b.must(err)
	if !reflect.DeepEqual(dry, out) {
		b.Errorf("the dry run said %+v, and the real one %+v", dry, out)
	}
	return out
}

// wantRefusal fails unless err says some things.
func (b *bed) wantRefusal(err error, fragments ...string) {
	b.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			b.Errorf("got %v, want an error with %q", err, fragment)
		}
	}
}
