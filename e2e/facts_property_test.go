package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

const mergesUntil = `
	SELECT concat_ws(' ', target_id, label_id, label_name_as_of, label_name_basis, label_name_then, actor_github_id, actor_role, actor_role_basis, estimated)
	FROM labels_at_merge WHERE as_of <= $1`

// upheaval changes, at random, all that belongs to a world's repositories.
type upheaval struct {
	*rig
	random  *rand.Rand
	owners  []*forge.Account
	repos   []*forge.Repo
	targets []*forge.Target
	held    []forge.Delivery // to be sent again, or late
}

func oneOf[T any](u *upheaval, items []T) T { return items[u.random.IntN(len(items))] }

func (u *upheaval) step() {
	w, repo, people := u.World, oneOf(u, u.repos), []*forge.Account{u.Ann, u.Bob}
	name := fmt.Sprint("bounty-", u.random.IntN(6)) // so that names recur
	for len(repo.Labels) < 2 {
		w.NewLabel(repo, fmt.Sprint("label-", u.random.Uint32()), u.Ann)
	}
	label := oneOf(u, repo.Labels)
	switch n := u.random.IntN(20); {
	case n < 7:
		t := w.Open(repo, oneOf(u, []forge.TargetType{forge.PR, forge.PR, forge.Issue}), u.Bob, fmt.Sprintf("Title %d.", len(u.targets)))
		u.targets = append(u.targets, t)
		if w.AddLabel(t, label, oneOf(u, people)); t.Type == forge.PR {
			w.Merge(t, u.Ann)
		}
	case n < 12 && repo.LabelNamed(name) == nil:
		w.RenameLabel(label, name, oneOf(u, people))
	case n < 14:
		w.SwapLabels(repo.Labels[0], repo.Labels[1], oneOf(u, people))
	case n == 14:
		w.DeleteLabel(label, u.Ann)
	case n == 15:
		w.SetPrivate(repo, !repo.Private)
	case n == 16:
		if i := slices.IndexFunc(u.targets, func(t *forge.Target) bool { return t.Type == forge.Issue && t.Gone == "" }); i >= 0 {
			w.Delete(u.targets[i], u.Ann)
		}
	case n == 17:
		w.TransferRepo(repo, u.owners[1-slices.Index(u.owners, repo.Owner)], u.Ann)
	default:
		w.SetRole(repo, u.Bob, oneOf(u, []forge.Role{forge.RoleNone, forge.RoleRead, forge.RoleTriage, forge.RoleAdmin}), u.Ann)
	}
	u.Pass(time.Minute)
	u.syncClock()
	u.mishandle()
}

// mishandle loses, repeats and delays the webhooks about repositories and labels. A target's
// own are on time, since a late one is new evidence about the past.
func (u *upheaval) mishandle() {
	var now []forge.Delivery
	for _, d := range u.Courier.Take() {
		aboutTarget := !slices.Contains([]string{"label", "repository", "member"}, d.Event)
		if aboutTarget || u.random.IntN(2) == 0 {
			now = append(now, d)
		}
		if !aboutTarget && u.random.IntN(2) == 0 {
			d.ID += "-again"
			u.held = append(u.held, d)
		}
	}
	for len(u.held) > 0 && u.random.IntN(3) == 0 {
		i := u.random.IntN(len(u.held))
		now, u.held = append(now, u.held[i]), slices.Delete(u.held, i, i+1)
	}
	u.deliver(now...)
}

func TestNoUpheavalChangesASettledAnswerOrShowsWhatIsPrivate(t *testing.T) {
	t.Parallel()
	for seed, p := range bothPlatforms() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p)
			r.shareClock()
			r.seed().serve("PUBLIC_READ=true")
			u := &upheaval{rig: r, random: rand.New(rand.NewPCG(uint64(seed), *pastSeed)), owners: []*forge.Account{r.Owner, r.World.NewAccount("other", forge.Org)}}
			r.World.SetMembers(u.owners[1], r.Ann)
			u.repos = []*forge.Repo{r.Repo, r.newRepo(u.owners[1], "gadgets")}
			r.settle()

			type settled struct {
				until  time.Time
				lines  []string
				owners [2][]string
			}
			ask := func(until time.Time) settled {
				s := settled{until: until, lines: collectColumn[string](r, mergesUntil, until)}
				for i, owner := range u.owners {
					s.owners[i] = strings.Split(r.mergedOf(owner.Login, "&label_glob=*&until="+until.UTC().Format(time.RFC3339)), "; ")
				}
				for _, list := range [][]string{s.lines, s.owners[0], s.owners[1]} {
					slices.Sort(list)
				}
				return s
			}
			var past []settled
			wantUnchanged := func() {
				for _, was := range past {
					if is := ask(was.until); fmt.Sprint(is) != fmt.Sprint(was) {
						t.Fatalf("an answer has changed:\nwas %v\n is %v", was, is)
					}
				}
			}
			var shown, hidden int
			for range 6 {
				for range 15 {
					u.step()
				}
				wantUnchanged()
				until := r.World.Clock.Now()
				r.settle()
				wantUnchanged()
				past = append(past, ask(until))

				public := r.shownToAnyone()
				for _, target := range u.targets {
					switch secret, is := target.Repo.Private || target.Gone != "", strings.Contains(public, target.Title); {
					case secret && is:
						t.Fatalf("%q of %s is shown", target.Title, target.Repo.FullName())
					case secret:
						hidden++
					case is:
						shown++
					}
				}
			}
			if all := strings.Join(past[len(past)-1].lines, "\n"); shown == 0 || hidden == 0 || !strings.Contains(all, "changing") || !strings.Contains(all, "bounty") {
				t.Errorf("too little happened: %d shown, %d hidden, and\n%s", shown, hidden, all)
			}
			for _, repo := range u.repos {
				r.run("verify", "--offline", repo.FullName())
			}
		})
	}
}
