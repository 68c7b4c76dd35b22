package e2e

import (
	"fmt"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

func bothPlatforms() []platform {
	return []platform{
		github(fakegithub.Options{Points: -1}, func(*fakegithub.Server) {}),
		gitlab(fakegitlab.Options{Points: -1, Behaviour: fakegitlab.Behaviour{NoClosedAt: true}}, func(*fakegitlab.Server) {}),
	}
}

// pastRig is a seeded rig with a server, on 1 March 2025 by the world's clock and the database's.
func pastRig(t *testing.T, p platform) *rig {
	t.Parallel()
	r := newRig(t, p)
	r.answerAt(1, 0)
	r.shareClock()
	r.seed().serve()
	return r
}

func onBothPlatforms(t *testing.T, test func(*rig)) {
	t.Parallel()
	for _, p := range bothPlatforms() {
		t.Run(p.name, func(t *testing.T) { test(pastRig(t, p)) })
	}
}

func TestPayoutOutlastsChangesOfRole(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w := r.world
		reader := w.NewAccount("reader", forge.User)
		w.SetMembers(r.owner, r.ann, reader)
		w.SetMemberRole(r.owner, reader, forge.RoleRead, r.ann)
		labelAndMerge := func(by *forge.Account) {
			pr := r.open(forge.PR)
			w.AddLabel(pr, r.bug, by)
			w.Merge(pr, r.ann)
		}
		labelAndMerge(r.ann)
		r.settle()
		r.march(2)
		labelAndMerge(r.ann)
		labelAndMerge(r.bob)
		w.Merge(w.Open(r.repo, forge.PR, reader, "From a form", r.bug), r.ann)
		r.settle()

		const roles = `SELECT target_number, actor_login, actor_role, actor_role_basis, with_opening FROM labels_at_merge ORDER BY 1`
		const signs = `SELECT target_number, actor_role, with_opening FROM label_signs() WHERE sign = 'not_maintainer' ORDER BY 1`
		const march = "1 ann write assumed false; 2 ann write observed false; 3 bob none observed false; 4 reader read observed true"
		r.want(march, roles)
		r.want("3 none false; 4 read true", signs)

		r.march(10)
		labelAndMerge(r.bob)
		w.Leave(r.owner, r.ann, r.ann)
		w.SetRole(r.repo, r.bob, forge.RoleMaintain, r.ann)
		r.settle()
		r.march(11)
		labelAndMerge(r.ann)
		r.syncClock()
		r.flush()
		r.want(march+"; 5 bob maintain changing false; 6 ann none pending false", roles)
		r.want("3 none false; 4 read true; 6 none false", signs)
		r.want("ann write 1 2; bob maintain 10 10; reader read 1 10", `
			SELECT actor_login, role, date_part('day', first_seen_at), date_part('day', last_seen_at) FROM label_actor_roles ORDER BY 1`)
		r.want("ann write; ann write; bob none; reader read; bob maintain; ann none", `SELECT actor_login, actor_role FROM label_history ORDER BY target_number`)
		r.want("write; write; none; read; maintain; none", `SELECT actor_role FROM pr_labels_by_actor ORDER BY pr_number`)
	})
}

func TestClockStopsWhileClosed(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr := r.world, r.open(forge.PR)
		for _, step := range []struct {
			day int
			act func()
		}{
			{2, func() { w.AddLabel(pr, r.bug, r.ann) }},
			{3, func() { w.Close(pr, r.ann) }},
			{5, func() { w.AddLabel(pr, r.docs, r.ann) }},
			{23, func() { w.Reopen(pr, r.bob) }},
			{24, func() { w.Close(pr, r.ann) }},
		} {
			r.march(step.day)
			step.act()
			if step.day == 5 {
				r.flush()
				r.want("after_close docs", `SELECT sign, label_name FROM label_signs()`)
			}
		}
		r.march(25)
		r.courier.SetPolicy(forge.Policy{Seed: 1, Shuffle: true})
		r.flush()
		for _, state := range []string{"provisional", "confirmed"} {
			r.want(fmt.Sprintf("closed ann 3 %[1]s; reopened bob 23 %[1]s; closed ann 24 %[1]s", state),
				`SELECT event, actor_login, date_part('day', "timestamp"), state FROM label_target_events ORDER BY seq`)
			r.want("closed 24", `SELECT status, date_part('day', closed_at) FROM label_targets`)
			r.want("bug 2 false 24; docs 1 false 24", `SELECT label_name, round(seconds / 86400), running, date_part('day', stopped_at) FROM label_intervals ORDER BY 1`)
			r.want("2 bug; 23 bug; 23 docs", `SELECT date_part('day', day), label_name FROM label_days($1, '2025-03-01', '2025-03-31') ORDER BY 1, 2`, r.repo.FullName())
			r.want("bug 1 1 1", `SELECT label_name, intervals, finished, round(finished_median_seconds / 86400) FROM label_times_at($1, '2025-03-10Z')`, r.repo.FullName())
			r.want("bug 1 1.5 <nil>; docs 1 0.5 <nil>", `
				SELECT label_name, running, round(median_seconds / 43200) / 2, finished_median_seconds FROM label_times_at($1, '2025-03-24Z') ORDER BY 1`, r.repo.FullName())
			r.want("after_close docs", `SELECT sign, label_name FROM label_signs()`)
			r.want("bug; docs", `SELECT label_name FROM labels_at_close ORDER BY 1`)
			r.settle()
		}
	})
}

func TestNameAtTheMerge(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr := r.world, r.open(forge.PR)
		bounty := w.NewLabel(r.repo, "bounty-500", r.ann)
		for day, step := range []func(){
			func() { w.AddLabel(pr, bounty, r.ann) },
			func() { w.RenameLabel(bounty, "bounty-50", r.ann) },
			func() { w.Merge(pr, r.ann) },
			func() { w.RenameLabel(bounty, "bounty-5000", r.bob) },
		} {
			r.march(2 + day)
			step()
			r.settle()
		}
		r.want("bounty-5000 bounty-500 bounty-50", `SELECT label_name, label_name_then, label_name_as_of FROM labels_at_merge`)
		r.want("bounty-500; bounty-5000", `SELECT label_name_as_of FROM unnest('{2025-03-03Z, 2025-03-09Z}'::timestamptz[]) moment, labels_at(moment)`)
	})
}

func TestGuessesSaySo(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr, sure := r.world, r.open(forge.PR), r.world.NewLabel(r.repo, "sure", r.ann)
		r.march(2)
		w.EditLabels(pr, r.ann, []*forge.Label{r.bug, sure}, nil)
		w.SetHidden(w.AddLabel(pr, r.docs, r.ann), true)
		r.march(4)
		w.Merge(pr, r.ann)
		w.DropLabel(pr, r.bug)
		r.courier.Take()
		r.march(6)
		r.settle()
		r.want("bug true; docs true; sure false", `SELECT label_name, estimated FROM labels_at_merge ORDER BY 1`)
		r.want("docs false; sure false", `SELECT label_name, estimated FROM labels_at(now()) ORDER BY 1`)
		r.want("bug 1 1 <nil>; sure 1 0 2", `SELECT label_name, intervals, estimated, round(median_seconds / 86400) FROM label_times($1) ORDER BY 1`, r.repo.FullName())
		r.want("bug 1 1; docs 1 1; sure 1 0", `SELECT label_name, open_targets, estimated FROM label_days($1, '2025-03-03', '2025-03-03') ORDER BY 2, 1`, r.repo.FullName())

		// A deletion leaves what was sure as it was.
		r.march(8)
		w.DeleteLabel(sure, r.ann)
		r.settle()
		r.want("false; true", `SELECT estimated FROM unnest('{2025-03-05Z, 2025-03-07Z, 2025-03-09Z}'::timestamptz[]) moment, labels_at(moment) WHERE label_name = 'sure'`)
	})
}

func TestGitLabLabelsDeletedBeforeTheFirstRead(t *testing.T) {
	r := pastRig(t, bothPlatforms()[1])
	mr := r.open(forge.PR)
	r.world.EditLabels(mr, r.ann, []*forge.Label{r.bug, r.docs}, nil)
	r.march(2)
	r.world.Merge(mr, r.ann)
	r.world.DeleteLabel(r.bug, r.ann)
	r.world.DeleteLabel(r.docs, r.ann)
	r.courier.Take()
	r.settle()
	r.want("(deleted label) ann true; (deleted label) ann true", `SELECT label_name, actor_login, estimated FROM labels_at_merge`)
	r.want("", presentSQL)
}

// wantOneLabel checks that bug has been on a target since ann added it on 2 March, and was never deleted.
func (r *rig) wantOneLabel(t *forge.Target) {
	r.Helper()
	const target = ` WHERE repo_full_name = $1 AND target_number = $2`
	name := t.Repo.FullName()
	r.want("bug ann 2 <nil> false", `SELECT label_name, started_by_login, date_part('day', started_at), ended_at, estimated FROM label_intervals`+target, name, t.Number)
	r.want("bug ann false; bug ann false", `
		SELECT label_name, actor_login, estimated FROM unnest(ARRAY['2025-03-03Z', now()]) moment, labels_at(moment)`+target, name, t.Number)
	r.want("bug ann", `SELECT label_name, actor_login FROM present_labels`+target, name, t.Number)
	r.want("", `SELECT old_name FROM label_changes WHERE kind = 'deleted' UNION ALL SELECT label_name FROM label_history WHERE label_deleted`)
	r.run("verify", "--offline", name)
}

func TestMovedIssueHasOneLabel(t *testing.T) {
	t.Parallel()
	hub, lab := bothPlatforms()[0], bothPlatforms()[1]
	for name, c := range map[string]struct {
		platform
		style forge.TransferStyle
	}{
		"events name the new label": {hub, forge.TransferStyle{}},
		"events name the old label": {hub, forge.TransferStyle{KeepLabelIDs: true, KeepEventIDs: true}},
		"and the new is announced":  {hub, forge.TransferStyle{KeepLabelIDs: true, FireLabeled: true}},
		"on GitLab":                 {lab, fakegitlab.Move()},
	} {
		t.Run(name, func(t *testing.T) {
			r := pastRig(t, c.platform)
			other, issue := r.world.NewRepoWith(r.owner, "other", r.host.repo), r.open(forge.Issue)
			r.world.NewLabel(other, "bug", r.ann)
			r.march(2)
			r.world.AddLabel(issue, r.bug, r.ann)
			r.march(4)
			moved := r.world.Transfer(issue, other, r.bob, c.style)
			r.settle()
			r.settle() // the second list of labels would show the old one deleted
			r.wantOneLabel(moved)
			r.want("4", `SELECT date_part('day', moved_in_at) FROM label_targets WHERE repo_full_name = $1`, other.FullName())
		})
	}
}

func TestProjectThatLeftItsGroupHasOneLabel(t *testing.T) {
	t.Parallel()
	for _, readBefore := range []bool{true, false} {
		t.Run(fmt.Sprint("read before: ", readBefore), func(t *testing.T) {
			r := pastRig(t, bothPlatforms()[1])
			r.world.DeleteLabel(r.bug, r.ann)
			issue := r.open(forge.Issue)
			r.march(2)
			r.world.AddLabel(issue, r.world.NewGroupLabel(r.owner, "bug"), r.ann)
			if r.courier.Take(); readBefore {
				r.settle()
			}
			r.march(4)
			r.world.LeaveGroup(r.repo, r.world.NewAccount("elsewhere", forge.Org), r.bob)
			for day := range 2 {
				r.march(5 + day)
				r.backfill() // not a full read, and the move changed no update time
			}
			r.wantOneLabel(issue)
			r.want("moved bug", `SELECT kind, old_name FROM label_changes`)
		})
	}
}
