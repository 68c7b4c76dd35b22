package e2e

import (
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

func TestStatusSaysWhenRolesAreUnknownOrStale(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	for _, c := range []struct {
		denied      bool
		table, json string
	}{
		{true, " unknown", `"roles_known":false,"roles_listed_at":null,"roles_error":"list collaborators`},
		{false, " known", `"roles_error":null`},
		{true, " stale since 20", `"roles_known":true,"roles_listed_at":"20`},
	} {
		r.hub.SetBehaviour(fakegithub.Behaviour{DenyCollaborators: c.denied})
		r.backfill()
		table, stderr, _ := r.try("status")
		json := strings.NewReplacer("\n", "", "  ", "", `": `, `":`).Replace(r.run("status", "--json"))
		if !strings.Contains(table, c.table) || strings.Contains(stderr, "push access") != c.denied || !strings.Contains(json, c.json) {
			t.Errorf("want %q and %s in\n%s%s%s", c.table, c.json, table, stderr, json)
		}
	}
}

// labelWebhookSettlesItsRole is part of the contract.
func labelWebhookSettlesItsRole(r *rig) {
	t := r.Open(forge.Issue)
	r.serve(r.credentials...)
	r.backfill()
	r.Await("0", `SELECT count(*) FROM lt_runs WHERE finished_at IS NULL`)
	r.Query(`UPDATE lt_syncs SET next_read_at = now() + interval '10 minutes', roles_not_before = now()`)
	r.World.Clock.Follow(time.Second) // so that the action's whole second lies after the listing
	r.World.AddLabel(t, r.Bug, r.Ann)
	r.Flush()
	r.Await("write observed", `SELECT actor_role, actor_role_basis FROM label_history`)
}

func TestAStrangerHasNoKnownRoleWhereTheListMayBePartial(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{PublicMembers: []*forge.Account{}})
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Bob)
	r.backfill()
	r.Want("bob <nil>", `SELECT actor_login, actor_role FROM label_history`)
	r.Want("own_target", `SELECT sign FROM label_signs()`)
	if _, stderr, code := r.try("labels", "acme/widgets", "--at", "1h", "--min-role", "triage"); code != 3 || !strings.Contains(stderr, "some roles are unknown") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
	for _, command := range []string{"status", "doctor"} {
		if stdout, stderr, _ := r.try(command); !strings.Contains(stdout+stderr, "private members of acme") {
			t.Errorf("%s does not say why:\n%s%s", command, stdout, stderr)
		}
	}
}
