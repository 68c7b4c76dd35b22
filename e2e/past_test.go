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
		w := r.World
		reader := w.NewAccount("reader", forge.User)
		w.SetMembers(r.Owner, r.Ann, reader)
		w.SetMemberRole(r.Owner, reader, forge.RoleRead, r.Ann)
		labelAndMerge := func(by *forge.Account) {
			pr := r.Open(forge.PR)
			w.AddLabel(pr, r.Bug, by)
			w.Merge(pr, r.Ann)
		}
		labelAndMerge(r.Ann)
		r.settle()
		r.march(2)
		labelAndMerge(r.Ann)
		labelAndMerge(r.Bob)
		w.Merge(w.Open(r.Repo, forge.PR, reader, "From a form", r.Bug), r.Ann)
		r.settle()

		const roles = `SELECT target_number, actor_login, actor_role, actor_role_basis, with_opening FROM labels_at_merge ORDER BY 1`
		const signs = `SELECT target_number, actor_role, with_opening FROM label_signs() WHERE sign = 'not_maintainer' ORDER BY 1`
		const march = "1 ann write assumed false; 2 ann write observed false; 3 bob none observed false; 4 reader read observed true"
		r.Want(march, roles)
		r.Want("3 none false; 4 read true", signs)

		r.march(10)
		labelAndMerge(r.Bob)
		w.Leave(r.Owner, r.Ann, r.Ann)
		w.SetRole(r.Repo, r.Bob, forge.RoleMaintain, r.Ann)
		r.settle()
		r.march(11)
		labelAndMerge(r.Ann)
		r.syncClock()
		r.Flush()
		r.Want(march+"; 5 bob maintain changing false; 6 ann none pending false", roles)
		r.Want("3 none false; 4 read true; 6 none false", signs)
		r.Want("ann write 1 2; bob maintain 10 10; reader read 1 10", `
			SELECT actor_login, role, date_part('day', first_seen_at), date_part('day', last_seen_at) FROM label_actor_roles ORDER BY 1`)
		r.Want("ann write; ann write; bob none; reader read; bob maintain; ann none", `SELECT actor_login, actor_role FROM label_history ORDER BY target_number`)
		r.Want("write; write; none; read; maintain; none", `SELECT actor_role FROM pr_labels_by_actor ORDER BY pr_number`)
	})
}

func TestClockStopsWhileClosed(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr := r.World, r.Open(forge.PR)
		for _, step := range []struct {
			day int
			act func()
		}{
			{2, func() { w.AddLabel(pr, r.Bug, r.Ann) }},
			{3, func() { w.Close(pr, r.Ann) }},
			{5, func() { w.AddLabel(pr, r.Docs, r.Ann) }},
			{23, func() { w.Reopen(pr, r.Bob) }},
			{24, func() { w.Close(pr, r.Ann) }},
		} {
			r.march(step.day)
			step.act()
			if step.day == 5 {
				r.Flush()
				r.Want("after_close docs", `SELECT sign, label_name FROM label_signs()`)
			}
		}
		r.march(25)
		r.Courier.SetPolicy(forge.Policy{Seed: 1, Shuffle: true})
		r.Flush()
		for _, state := range []string{"provisional", "confirmed"} {
			r.Want(fmt.Sprintf("closed ann 3 %[1]s; reopened bob 23 %[1]s; closed ann 24 %[1]s", state),
				`SELECT event, actor_login, date_part('day', "timestamp"), state FROM label_target_events ORDER BY seq`)
			r.Want("closed 24", `SELECT status, date_part('day', closed_at) FROM label_targets`)
			r.Want("bug 2 false 24; docs 1 false 24", `SELECT label_name, round(seconds / 86400), running, date_part('day', stopped_at) FROM label_intervals ORDER BY 1`)
			r.Want("2 bug; 23 bug; 23 docs", `SELECT date_part('day', day), label_name FROM label_days($1, '2025-03-01', '2025-03-31') ORDER BY 1, 2`, r.Repo.FullName())
			r.Want("bug 1 1 1", `SELECT label_name, intervals, finished, round(finished_median_seconds / 86400) FROM label_times_at($1, '2025-03-10Z')`, r.Repo.FullName())
			r.Want("bug 1 1.5 <nil>; docs 1 0.5 <nil>", `
				SELECT label_name, running, round(median_seconds / 43200) / 2, finished_median_seconds FROM label_times_at($1, '2025-03-24Z') ORDER BY 1`, r.Repo.FullName())
			r.Want("after_close docs", `SELECT sign, label_name FROM label_signs()`)
			r.Want("bug; docs", `SELECT label_name FROM labels_at_close ORDER BY 1`)
			r.settle()
		}
	})
}

func TestNameAtTheMerge(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr := r.World, r.Open(forge.PR)
		bounty := w.NewLabel(r.Repo, "bounty-500", r.Ann)
		for day, step := range []func(){
			func() { w.AddLabel(pr, bounty, r.Ann) },
			func() { w.RenameLabel(bounty, "bounty-50", r.Ann) },
			func() { w.Merge(pr, r.Ann) },
			func() { w.RenameLabel(bounty, "bounty-5000", r.Bob) },
		} {
			r.march(2 + day)
			step()
			r.settle()
		}
		r.Want("bounty-5000 bounty-500 bounty-50", `SELECT label_name, label_name_then, label_name_as_of FROM labels_at_merge`)
		r.Want("bounty-500; bounty-5000", `SELECT label_name_as_of FROM unnest('{2025-03-03Z, 2025-03-09Z}'::timestamptz[]) moment, labels_at(moment)`)
	})
}

func TestGuessesSaySo(t *testing.T) {
	onBothPlatforms(t, func(r *rig) {
		w, pr, sure := r.World, r.Open(forge.PR), r.World.NewLabel(r.Repo, "sure", r.Ann)
		r.march(2)
		w.EditLabels(pr, r.Ann, []*forge.Label{r.Bug, sure}, nil)
		w.SetHidden(w.AddLabel(pr, r.Docs, r.Ann), true)
		r.march(4)
		w.Merge(pr, r.Ann)
		w.DropLabel(pr, r.Bug)
		r.Courier.Take()
		r.march(6)
		r.settle()
		r.Want("bug true; docs true; sure false", `SELECT label_name, estimated FROM labels_at_merge ORDER BY 1`)
		r.Want("docs false; sure false", `SELECT label_name, estimated FROM labels_at(now()) ORDER BY 1`)
		r.Want("bug 1 1 <nil>; sure 1 0 2", `SELECT label_name, intervals, estimated, round(median_seconds / 86400) FROM label_times($1) ORDER BY 1`, r.Repo.FullName())
		r.Want("bug 1 1; docs 1 1; sure 1 0", `SELECT label_name, open_targets, estimated FROM label_days($1, '2025-03-03', '2025-03-03') ORDER BY 2, 1`, r.Repo.FullName())

		// A deletion leaves what was sure as it was.
		r.march(8)
		w.DeleteLabel(sure, r.Ann)
		r.settle()
		r.Want("false; true", `SELECT estimated FROM unnest('{2025-03-05Z, 2025-03-07Z, 2025-03-09Z}'::timestamptz[]) moment, labels_at(moment) WHERE label_name = 'sure'`)
	})
}

func TestGitLabLabelsDeletedBeforeTheFirstRead(t *testing.T) {
	r := pastRig(t, bothPlatforms()[1])
	mr := r.Open(forge.PR)
	r.World.EditLabels(mr, r.Ann, []*forge.Label{r.Bug, r.Docs}, nil)
	r.march(2)
	r.World.Merge(mr, r.Ann)
	r.World.DeleteLabel(r.Bug, r.Ann)
	r.World.DeleteLabel(r.Docs, r.Ann)
	r.Courier.Take()
	r.settle()
	r.Want("(deleted label) ann true; (deleted label) ann true", `SELECT label_name, actor_login, estimated FROM labels_at_merge`)
	r.Want("", presentSQL)
}

// wantOneLabel checks that bug has been on a target since ann added it on 2 March, and was never deleted.
func (r *rig) wantOneLabel(t *forge.Target) {
	r.Helper()
	const target = ` WHERE repo_full_name = $1 AND target_number = $2`
	name := t.Repo.FullName()
	r.Want("bug ann 2 <nil> false", `SELECT label_name, started_by_login, date_part('day', started_at), ended_at, estimated FROM label_intervals`+target, name, t.Number)
	r.Want("bug ann false; bug ann false", `
		SELECT label_name, actor_login, estimated FROM unnest(ARRAY['2025-03-03Z', now()]) moment, labels_at(moment)`+target, name, t.Number)
	r.Want("bug ann", `SELECT label_name, actor_login FROM present_labels`+target, name, t.Number)
	r.Want("", `SELECT old_name FROM label_changes WHERE kind = 'deleted' UNION ALL SELECT label_name FROM label_history WHERE label_deleted`)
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
			other, issue := r.World.NewRepoWith(r.Owner, "other", r.repoSettings), r.Open(forge.Issue)
			r.World.NewLabel(other, "bug", r.Ann)
			r.march(2)
			r.World.AddLabel(issue, r.Bug, r.Ann)
			r.march(4)
			moved := r.World.Transfer(issue, other, r.Bob, c.style)
			r.settle()
			r.settle() // the second list of labels would show the old one deleted
			r.wantOneLabel(moved)
			r.Want("4", `SELECT date_part('day', moved_in_at) FROM label_targets WHERE repo_full_name = $1`, other.FullName())
		})
	}
}

func TestProjectThatLeftItsGroupHasOneLabel(t *testing.T) {
	t.Parallel()
	for _, readBefore := range []bool{true, false} {
		t.Run(fmt.Sprint("read before: ", readBefore), func(t *testing.T) {
			r := pastRig(t, bothPlatforms()[1])
			r.World.DeleteLabel(r.Bug, r.Ann)
			issue := r.Open(forge.Issue)
			r.march(2)
			r.World.AddLabel(issue, r.World.NewGroupLabel(r.Owner, "bug"), r.Ann)
			if r.Courier.Take(); readBefore {
				r.settle()
			}
			r.march(4)
			r.World.LeaveGroup(r.Repo, r.World.NewAccount("elsewhere", forge.Org), r.Bob)
			for day := range 2 {
				r.march(5 + day)
				r.backfill() // not a full read, and the move changed no update time
			}
			r.wantOneLabel(issue)
			r.Want("moved bug", `SELECT kind, old_name FROM label_changes`)
		})
	}
}
