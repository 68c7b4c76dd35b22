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
			proxy := testrig.Proxy(t, r.DBURL)
			cut := proxy.OnSend(statement, func() testrig.Verdict { return testrig.Drop })
			r.serve(append(r.credentials, "DATABASE_URL="+proxy.URL())...)
			<-cut
			r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
			r.Flush()
			r.Await("labeled bug ann confirmed", rowsSQL)
		})
	}
}
