package e2e

import (
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestServerOutlastsACutWhileItsJobsStart(t *testing.T) {
	for name, statement := range map[string]string{"ours": "UPDATE lt_syncs SET next_read_at", "River's": "river_queue"} {
		t.Run(name, func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{})
			r.run("migrate")
			proxy := testrig.Proxy(t, r.dbURL)
			cut := proxy.OnSend(statement, func() testrig.Verdict { return testrig.Drop })
			r.serve(append(r.credentials, "DATABASE_URL="+proxy.URL())...)
			<-cut
			r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
			r.flush()
			r.await("labeled bug ann confirmed", rowsSQL)
		})
	}
}
