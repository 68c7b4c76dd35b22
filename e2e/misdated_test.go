package e2e

import (
	"regexp"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

var updatedAt = regexp.MustCompile(`"updated_at":"[^"]*"`)

// dated returns a GitHub delivery with another time in its payload.
func dated(d forge.Delivery, at time.Time) forge.Delivery {
	body := updatedAt.ReplaceAll(d.Body, []byte(`"updated_at":"`+at.UTC().Format(time.RFC3339)+`"`))
	return signed(d.Header.Get("X-Github-Event"), d.ID, body)
}

func TestAWebhookDatedAheadIsOvertaken(t *testing.T) {
	for name, alreadyStored := range map[string]bool{"as it arrives": false, "as an earlier release stored it": true} {
		t.Run(name, func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{})
			r.serve()
			pull, tomorrow := r.open(forge.PR), time.Now().Add(24*time.Hour)
			r.world.AddLabel(pull, r.bug, r.bob)
			r.deliver(dated(r.courier.Take()[0], tomorrow))
			r.want("false", `SELECT "timestamp" > now() FROM label_events`)
			r.query(`UPDATE lt_sightings SET received_at = $1`, r.world.Clock.Now()) // the rig's clock is days behind
			if alreadyStored {
				r.query(`WITH rows AS (UPDATE label_events SET "timestamp" = $1) UPDATE lt_targets SET updated_at = $1`, tomorrow)
			}
			r.pass(time.Hour)
			r.world.RemoveLabel(pull, r.bug, r.ann)
			r.world.Merge(pull, r.ann)
			r.courier.Take()

			r.backfill("--full")
			r.want("labeled bug bob confirmed; unlabeled bug ann confirmed", rowsSQL)
			r.want("", presentSQL)
			r.want("merged", `SELECT status FROM label_targets`)
			r.run("verify", "acme/widgets")
		})
	}
}

func TestAWebhookDatedEarlyIsNoActionOfItsOwn(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	pull := r.open(forge.PR)
	r.world.AddLabel(pull, r.bug, r.ann)
	r.pass(4 * time.Second)
	r.world.RemoveLabel(pull, r.bug, r.ann)
	r.flush()
	r.pass(4 * time.Second)
	r.world.AddLabel(pull, r.bug, r.ann)
	r.deliver(dated(r.courier.Take()[0], r.world.Clock.Now().Add(-5*time.Minute)))
	r.backfill()
	r.want("labeled bug ann confirmed; unlabeled bug ann confirmed; labeled bug ann confirmed", rowsSQL)
	r.want("0", `SELECT count(*) FROM label_signs() WHERE sign = 'unconfirmed'`)
}
