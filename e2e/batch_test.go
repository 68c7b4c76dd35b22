package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestTwoReplicasMakeOneTargetAtOnce(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pull, proxy := r.open(forge.PR), testrig.Proxy(t, r.dbURL)
	r.world.AddLabel(pull, r.bug, r.bob)
	r.pass(time.Second)
	r.world.RemoveLabel(pull, r.bug, r.ann)
	hooks, quick, slow := r.courier.Take(), r.serve(), r.serve("DATABASE_URL="+proxy.URL())
	// The slow one has found no such target, and has derived that the label is on.
	sprung := proxy.OnSend("INSERT INTO lt_targets", func() testrig.Verdict {
		r.expect(r.post(quick, hooks[1]), 202, "true")
		return testrig.Forward
	})
	r.expect(r.post(slow, hooks[0]), 202, "true")
	<-sprung
	r.want("labeled bug bob provisional; unlabeled bug ann provisional", rowsSQL)
	r.want("", presentSQL)
}

func TestRestoreThatRenumbersRepositories(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	r.deliver(labelDelivery("one", 1), labelDelivery("two", 2))
	r.query(`TRUNCATE label_events, lt_sightings, lt_targets, lt_intervals, lt_signs, lt_state_reports, lt_state_changes, lt_labels, lt_repos RESTART IDENTITY CASCADE`)
	r.world.AddLabel(r.open(forge.Issue), r.docs, r.bob) // its repository takes the other's id
	r.flush()
	r.deliver(labelDelivery("three", 1))
	r.want("acme/widgets docs; Acme/Gadgets bug", `SELECT repo_full_name, label_name FROM present_labels ORDER BY 2 DESC`)
}

func TestOneBadDeliveryDoesNotFailItsNeighbours(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	r.query(`ALTER TABLE label_events ADD CHECK (target_number % 10 <> 3)`)
	var wg sync.WaitGroup
	for n := 1; n <= 60; n++ {
		wg.Go(func() {
			want := map[bool]int{true: 500, false: 202}[n%10 == 3]
			r.expect(r.post(r.server, labelDelivery(fmt.Sprint(n), n)), want, "")
		})
	}
	wg.Wait()
	r.want("54 54", `SELECT (`+countSQL+`), (`+claimsSQL+`)`)
}
