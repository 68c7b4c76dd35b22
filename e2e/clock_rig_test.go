package e2e

import "time"

// shareClock makes the database keep the world's time, so that reads and listings fall between
// the actions of a story that spans months. It must come before the first migration.
func (r *rig) shareClock() {
	_, err := r.Pool.Exec(r.Context(), `
		CREATE SCHEMA clock;
		CREATE TABLE clock.skew AS SELECT interval '0' AS ahead;
		CREATE FUNCTION clock.now() RETURNS timestamptz LANGUAGE sql STABLE RETURN pg_catalog.now() + (SELECT ahead FROM clock.skew);
		ALTER DATABASE `+r.Query(`SELECT current_database()`)+` SET search_path = public, clock, pg_catalog`)
	r.must(err)
	r.Pool.Reset()
	r.syncClock()
}

// syncClock sets the database's clock to the world's. It runs on from there.
func (r *rig) syncClock() {
	r.Query(`UPDATE clock.skew SET ahead = $1 - pg_catalog.now()`, r.World.Clock.Now())
}

// march moves the shared clock to noon on a day of March 2025.
func (r *rig) march(day int) {
	r.answerAt(day, 12)
	r.syncClock()
}

// settle delivers the webhooks, and reads everything once the provider must have caught up.
func (r *rig) settle() {
	r.Helper()
	r.Pass(time.Second)
	r.syncClock()
	r.Flush()
	r.Pass(10 * time.Minute)
	r.syncClock()
	r.backfill("--full")
	r.Pass(10 * time.Minute)
	r.syncClock()
}
