package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

func (r *rig) wantExit(want int, fragment string, args ...string) (stdout string) {
	r.Helper()
	stdout, stderr, code := r.try(args...)
	if code != want || !strings.Contains(stderr, fragment) {
		r.Errorf("%s: exit %d\n%s%s\nwant exit %d with %q", args, code, stdout, stderr, want, fragment)
	}
	return stdout
}

func TestAShortPayoutFailsLoudly(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.wantExit(1, "nothing is followed", "backfill", "--all")
	mergeOn := func(day int) {
		r.answerAt(day, 3)
		pr := r.Open(forge.PR)
		r.World.AddLabel(pr, r.Bug, r.Ann)
		r.World.Merge(pr, r.Ann)
	}
	payout := func(code int, fragment string, lines int, flags ...string) {
		t.Helper()
		out := r.wantExit(code, fragment, append([]string{"labels", "acme", "--at", "merged", "--period", "2025-03", "--format", "jsonl"}, flags...)...)
		if strings.Count(out, "\n") != lines {
			t.Errorf("%s: want %d lines in\n%s", flags, lines, out)
		}
	}
	mergeOn(2)
	r.backfill()
	payout(3, "as far as labeltrail has read acme/widgets", 1)
	mergeOn(20)
	mergeOn(32) // still March in America
	r.answerAt(33, 0)
	r.hub.SetBehaviour(fakegithub.Behaviour{Flaws: fakegithub.Flaws{SAML: true}})
	r.wantExit(1, "SAML", "backfill", "--all")
	payout(3, "the last read of acme/widgets failed", 1)
	r.wantExit(0, "the last read of acme/widgets failed", "report", "times")

	r.hub.SetBehaviour(fakegithub.Behaviour{})
	r.backfill()
	payout(0, "read through 2025-04-01T23:59", 2)
	payout(0, "-07:00", 3, "--tz", "America/Los_Angeles")
	r.env = append(r.env, "TIME_ZONE=America/Los_Angeles")
	payout(0, "", 3)
	payout(0, "", 2, "--tz", "UTC")
	payout(3, `no account named "id:99999"`, 0, "--author", "id:99999")
	payout(2, "author is empty", 0, "--author", "")
	r.wantRefusal("by takes one value", "report", "flow", "--by", "week", "--by", "month")
	r.wantRefusal("set at to merged or closed", "labels", "acme", "--since", "2025-03")
}

func TestAnOwnerThatCannotBeListedWarns(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.run("backfill", "acme")
	r.hub.Before(func(fakegithub.Request) fakegithub.Fault { return fakegithub.BadToken })
	r.wantExit(1, "acme", "backfill", "--all")
	r.wantExit(3, "the repositories of acme could not be listed", "labels", "acme", "--at", "merged")
	r.hub.Before(nil)
	r.backfill()
	r.wantExit(3, "could not be listed", "labels", "acme", "--at", "merged")
	r.run("backfill", "--all")
	r.run("labels", "acme", "--at", "merged")
}

// trueLabels lists a target's labels after the events that count, as "target: label by actor".
func trueLabels(t forge.TrueTarget, counts func(forge.TrueEvent) bool) (lines []string) {
	on := map[int64]string{}
	for _, e := range t.Events {
		if counts(e) {
			if delete(on, e.LabelID); e.Action == forge.Labeled {
				on[e.LabelID] = fmt.Sprint(t.Repo, " ", t.Type, " ", t.Number, ": ", e.LabelName, " by ", e.ActorID)
			}
		}
	}
	for _, line := range on {
		lines = append(lines, line)
	}
	return lines
}

// trueAnswer is the answer about a moment, or with an anchor about the period that ends then.
func trueAnswer(truth forge.Truth, anchor string, moment time.Time, inTimelineOrder bool) (lines []string) {
	for _, t := range truth.Targets {
		var standing forge.TrueState
		for _, s := range t.States {
			if !s.At.After(moment) && s.Action != forge.Drafted && s.Action != forge.Ready {
				standing = s
			}
		}
		switch {
		case anchor == "":
			lines = append(lines, trueLabels(t, func(e forge.TrueEvent) bool { return !e.At.After(moment) })...)
		case standing.Action == forge.Merged, standing.Action == forge.Closed && anchor == "closed":
			lines = append(lines, trueLabels(t, func(e forge.TrueEvent) bool {
				return e.ID < standing.ID || !inTimelineOrder && e.At.Equal(standing.At)
			})...)
		}
	}
	return lines
}

// Reads fail, stop short or do not happen, and webhooks are lost. Whatever an as-of answer then
// gets wrong, it has a warning, or the item has a mark.
func TestAnAsOfAnswerIsTrueOrSaysSo(t *testing.T) {
	t.Parallel()
	var hub *fakegithub.Server
	var lab *fakegitlab.Server
	for seed, c := range []struct {
		platform
		// failWhen has a request fail if fails returns a number, which picks how.
		failWhen func(fails func() (int, bool))
	}{
		{github(fakegithub.Options{Points: -1}, func(s *fakegithub.Server) { hub = s }), func(fails func() (int, bool)) {
			faults := []fakegithub.Fault{fakegithub.Broken500, fakegithub.Forbidden, fakegithub.NullNode, fakegithub.Empty200, fakegithub.LostAccess, fakegithub.BadToken}
			hub.Before(func(fakegithub.Request) fakegithub.Fault { return pickFault(faults, fails) })
		}},
		{gitlab(fakegitlab.Options{Points: -1}, func(s *fakegitlab.Server) { lab = s }), func(fails func() (int, bool)) {
			faults := []fakegitlab.Fault{fakegitlab.Broken500, fakegitlab.Forbidden, fakegitlab.CutShort, fakegitlab.HTML200, fakegitlab.LostAccess, fakegitlab.BadToken}
			lab.Before(func(fakegitlab.Request) fakegitlab.Fault { return pickFault(faults, fails) })
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r, seed := newRig(t, c.platform), uint64(seed)+*pastSeed
			r.answerAt(1, 0)
			r.shareClock()
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: seed, Lose: .5, Shuffle: true, Workers: 1})
			driver := forge.NewDriver(r.World, forge.DriverOptions{Seed: seed, Repos: 2, Targets: 8, Repo: r.repoSettings, Pace: time.Minute})
			random, service, start := rand.New(rand.NewPCG(seed, 7)), r.service(), r.World.Clock.Now()
			var sound, wrongAndWarned int
			for round := range 10 {
				driver.Steps(25)
				r.syncClock()
				r.Flush()
				r.Pass(time.Duration(random.IntN(300)) * time.Second)
				r.syncClock()
				for _, repo := range driver.Repos {
					if round == 0 || round%3 == 2 {
						r.readUntilFault(service, repo, c.failWhen, -1, 0)
					} else if random.IntN(4) > 0 {
						r.readUntilFault(service, repo, c.failWhen, random.IntN(6), random.Int())
					}
				}
				truth, now := r.Truth(), r.World.Clock.Now()
				for i := range 12 {
					moment := now.Add(-time.Duration(random.Int64N(int64(min(now.Sub(start), time.Hour))))).Truncate(time.Second)
					anchor := []string{"", "merged", "closed"}[i%3]
					params := url.Values{"at": {when.Format(moment)}, "limit": {"1000"}}
					if anchor != "" {
						params["at"], params["until"] = []string{anchor}, params["at"]
					}
					page := fetch[query.LabelPage](r, "/api/v1/labels?"+params.Encode())
					switch wrong := unmarkedErrors(page.Items, trueAnswer(truth, anchor, moment, c.name == "github")); {
					case len(page.Warnings) > 0:
						wrongAndWarned += min(len(wrong), 1)
					case len(wrong) > 0:
						t.Errorf("round %d, %s, read through %s: %q", round, params, page.ReadThrough, wrong)
					default:
						sound++
					}
				}
			}
			if t.Logf("%d answers were true with no warning, and %d wrong with one", sound, wrongAndWarned); sound < 10 || wrongAndWarned < 3 {
				t.Error("that is too few to show anything")
			}
		})
	}
}

func pickFault[F any](faults []F, fails func() (int, bool)) (none F) {
	if n, ok := fails(); ok {
		return faults[n%len(faults)]
	}
	return none
}

// unmarkedErrors returns what an answer lacks, and what it has wrongly and as a fact.
func unmarkedErrors(items []query.PresentLabel, want []string) (wrong []string) {
	for _, l := range items {
		label := fmt.Sprint(l.Repo, " ", l.TargetType, " ", l.TargetNumber, ": ", l.Name, " by ")
		if l.Estimated || l.State != timeline.Confirmed {
			want = slices.DeleteFunc(want, func(line string) bool { return strings.HasPrefix(line, label) })
		} else if i := slices.Index(want, label+*l.ActorID); i >= 0 {
			want = slices.Delete(want, i, i+1)
		} else {
			wrong = append(wrong, "extra "+label+*l.ActorID)
		}
	}
	return append(wrong, want...)
}

// service is the backfill command's, in this process.
func (r *rig) service() *backfill.Service {
	env := map[string]string{}
	for _, pair := range slices.Concat(r.env, r.credentials) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	settings, err := config.Load(func(name string) string { return env[name] })
	r.must(err)
	db, err := pg.Open(r.Context(), r.DBURL)
	r.must(err)
	r.Cleanup(db.Close)
	service, err := backfill.New(settings, store.New(db, settings.Window), slog.New(slog.DiscardHandler))
	r.must(err)
	return service
}

// readUntilFault reads a repository. After so many good requests, unless that is negative, one
// fails, and the read is stopped at its next request.
func (r *rig) readUntilFault(service *backfill.Service, repo *forge.Repo, failWhen func(func() (int, bool)), good, fault int) {
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	var sent atomic.Int64
	failWhen(func() (int, bool) {
		n := int(sent.Add(1))
		if good >= 0 && n > good+1 {
			stop()
		}
		return fault, good >= 0 && n > good
	})
	ref := timeline.Ref{Platform: timeline.GitHub, FullName: repo.FullName()}
	if host := r.repoSettings.Host; host != "" {
		ref.Platform, ref.Host = timeline.GitLab, host
	}
	_, _, err := service.Backfill(ctx, ref, schedule.Request{}, backfill.Progress{Stepped: func(schedule.Run) {}, Waiting: func(time.Duration, error) {}})
	if good < 0 {
		r.must(err)
	}
}
