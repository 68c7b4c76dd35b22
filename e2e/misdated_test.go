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
			pull, tomorrow := r.Open(forge.PR), time.Now().Add(24*time.Hour)
			r.World.AddLabel(pull, r.Bug, r.Bob)
			r.deliver(dated(r.Courier.Take()[0], tomorrow))
			r.Want("false", `SELECT "timestamp" > now() FROM label_events`)
			r.Query(`UPDATE lt_sightings SET received_at = $1`, r.World.Clock.Now()) // the rig's clock is days behind
			if alreadyStored {
				r.Query(`WITH rows AS (UPDATE label_events SET "timestamp" = $1) UPDATE lt_targets SET updated_at = $1`, tomorrow)
			}
			r.Pass(time.Hour)
			r.World.RemoveLabel(pull, r.Bug, r.Ann)
			r.World.Merge(pull, r.Ann)
			r.Courier.Take()

			r.backfill("--full")
			r.Want("labeled bug bob confirmed; unlabeled bug ann confirmed", rowsSQL)
			r.Want("", presentSQL)
			r.Want("merged", `SELECT status FROM label_targets`)
			r.run("verify", "acme/widgets")
		})
	}
}

func TestAWebhookDatedEarlyIsNoActionOfItsOwn(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	pull := r.Open(forge.PR)
	r.World.AddLabel(pull, r.Bug, r.Ann)
	r.Pass(4 * time.Second)
	r.World.RemoveLabel(pull, r.Bug, r.Ann)
	r.Flush()
	r.Pass(4 * time.Second)
	r.World.AddLabel(pull, r.Bug, r.Ann)
	r.deliver(dated(r.Courier.Take()[0], r.World.Clock.Now().Add(-5*time.Minute)))
	r.backfill()
	r.Want("labeled bug ann confirmed; unlabeled bug ann confirmed; labeled bug ann confirmed", rowsSQL)
	r.Want("0", `SELECT count(*) FROM label_signs() WHERE sign = 'unconfirmed'`)
}
