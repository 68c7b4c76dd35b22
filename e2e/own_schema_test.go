package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

// The role is made by the statements of docs/database.md, and then reads all that the page lists.
func TestASchemaOfItsOwnAndTheDocumentedRole(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	r := newHubRigOn(t, fakegithub.Options{}, url+"&search_path=trail").seed()
	r.Query(`CREATE SCHEMA trail`)
	pr := r.Open(forge.PR)
	r.World.AddLabel(pr, r.Bug, r.Bob)
	r.World.Merge(pr, r.Ann)
	r.backfill()
	r.serve(r.credentials...)
	r.World.AddLabel(pr, r.Docs, r.Ann)
	r.Flush()
	r.Await("2", countSQL+` WHERE state = 'confirmed'`)
	r.Want("0", `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace`)

	manual, err := os.ReadFile("../docs/database.md")
	r.must(err)
	role := r.Query(`SELECT current_database()`) + "_reader"
	grants := regexp.MustCompile("(?s)(CREATE ROLE reader.*?)```").FindSubmatch(manual)[1]
	_, err = r.Pool.Exec(t.Context(), strings.ReplaceAll(string(grants), "reader", role))
	r.must(err)
	// Every name that is not internal, with an argument for each parameter that needs one.
	sources := strings.Split(r.Query(`
		SELECT relname::text FROM pg_class WHERE relnamespace = 'trail'::regnamespace AND relkind = 'v' AND relname NOT LIKE 'lt\_%'
		UNION ALL
		SELECT format('%s(%s)', proname, (
			SELECT string_agg(CASE type WHEN 'text'::regtype THEN '''acme/widgets''' WHEN 'text[]'::regtype THEN '''{}''' ELSE '''now''' END, ', ' ORDER BY n)
			FROM unnest(proargtypes::oid[]) WITH ORDINALITY a (type, n) WHERE n <= pronargs - pronargdefaults))
		FROM pg_proc WHERE pronamespace = 'trail'::regnamespace AND proname NOT LIKE 'lt\_%' AND proname NOT LIKE 'river\_%'`), "; ")
	if len(sources) < 15 {
		t.Fatalf("found only %v", sources)
	}

	outsider, err := pgx.Connect(t.Context(), url) // with the usual search path
	r.must(err)
	defer outsider.Close(t.Context())
	_, err = outsider.Exec(t.Context(), `INSERT INTO trail.label_events (repo_full_name, target_type, target_number, label_name, action, "timestamp")
		SELECT 'acme/widgets', 'pr', 1, name, 'labeled', now() FROM unnest('{kept,deleted}'::text[]) name;
		DELETE FROM trail.label_events WHERE label_name = 'deleted';
		SET ROLE `+role)
	r.must(err)
	count := func(source string) (string, error) {
		return pg.One[string](t.Context(), outsider, `SELECT count(v::text)::text FROM trail.`+source+` v`)
	}
	for _, source := range sources {
		if got, err := count(source); err != nil || got != r.Query(`SELECT count(*) FROM `+source) {
			t.Errorf("%s: %s rows, %v", source, got, err)
		}
	}
	if got, _ := count("present_labels"); got != "3" {
		t.Errorf("present_labels has %s rows", got)
	}

	// A role that may only enter the schema reads nothing, by any name.
	r.Query(`REVOKE SELECT ON ALL TABLES IN SCHEMA trail FROM ` + role)
	internal := r.Query(`SELECT relname::text FROM pg_class WHERE relnamespace = 'trail'::regnamespace AND relkind IN ('r', 'v') AND relname LIKE 'lt\_%'`)
	for _, source := range append(sources, strings.Split(internal, "; ")...) {
		if got, err := count(source); err == nil && got != "0" {
			t.Errorf("without grants, %s gives %s rows", source, got)
		}
	}
}
