package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

const widgetsAPI = "/api/v1/repos/acme/widgets"

// answerAt sets the clock to a day of March 2025 and an hour.
func (r *rig) answerAt(day, hour int) {
	r.World.Clock.Set(time.Date(2025, 3, day, hour, 0, 0, 0, time.UTC))
}

// answersRig is a seeded rig at the start of March 2025, with a server.
func answersRig(t *testing.T) hubRig {
	r := seeded(t, fakegithub.Behaviour{})
	r.answerAt(1, 0)
	r.serve()
	return r
}

func answerLines[T any](items []T, line func(T) string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = line(item)
	}
	return strings.Join(lines, "; ")
}

// wantAnswer checks that a route and a command give the same answer, and that it is right.
func wantAnswer[T any](r *rig, want string, describe func(T) string, path string, args ...string) {
	r.Helper()
	var printed T
	stdout, stderr, code := r.try(append(args, "--json")...)
	wantCode := 0
	if args[0] == "labels" && strings.Contains(strings.Join(args, " "), "--at") && strings.Contains(stdout, `"warnings"`) {
		wantCode = 3
	}
	if code != wantCode {
		r.Fatalf("%s: exit %d, want %d\n%s%s", args, code, wantCode, stdout, stderr)
	}
	r.must(json.Unmarshal([]byte(stdout), &printed))
	if got := describe(printed); got != want {
		r.Errorf("%s\n got: %s\nwant: %s", args, got, want)
	}
	if got := describe(fetch[T](r, path)); got != want {
		r.Errorf("%s\n got: %s\nwant: %s", path, got, want)
	}
}

// wantRefusal checks that a command is a wrong call, and says why.
func (r *rig) wantRefusal(fragment string, args ...string) {
	r.Helper()
	if stdout, stderr, code := r.try(args...); code != 2 || stdout != "" || !strings.Contains(stderr, fragment) {
		r.Errorf("%s: exit %d\n%s%s\nwant exit 2 with %q", args, code, stdout, stderr, fragment)
	}
}

func describeLabels(page query.LabelPage) string {
	return answerLines(page.Items, func(l query.PresentLabel) string {
		return fmt.Sprint(l.TargetNumber, " ", l.Name, " ", cmp.Or(console.Cell(l.ActorLogin), "?"))
	})
}

func TestAsOf(t *testing.T) {
	r := answersRig(t)
	w, pr, issue := r.World, r.Open(forge.PR), r.Open(forge.Issue)
	r.answerAt(3, 12)
	w.AddLabel(pr, r.Bug, r.Ann)
	w.AddLabel(issue, r.Bug, r.Bob)
	r.answerAt(4, 12)
	w.AddLabel(pr, r.Docs, r.Bob) // in the second of the merge
	w.Merge(pr, r.Ann)
	r.answerAt(5, 12)
	w.RemoveLabel(pr, r.Bug, r.Bob)
	w.Phantom(issue, forge.Labeled, r.Docs, r.Bob)
	r.Flush()
	wantAnswer(r.rig, "1 bug ann; 1 docs bob", describeLabels, targetPath(pr)+"/labels?at=merged", "labels", "acme/widgets#1", "--at", "merged") // from webhooks alone
	r.backfill()

	for at, want := range map[string]string{
		"2025-03-03T11:59:59Z":      "",
		"2025-03-03T13:00:00+01:00": "1 bug ann; 2 bug bob",
		"4 March 2025":              "1 bug ann; 1 docs bob; 2 bug bob",
		"Merged":                    "1 bug ann; 1 docs bob",
		"closed":                    "1 bug ann; 1 docs bob",
		"2025-03-06":                "1 docs bob; 2 bug bob", // the unconfirmed add counts for nothing
		"now":                       "1 docs bob; 2 bug bob",
	} {
		wantAnswer(r.rig, want, describeLabels, widgetsAPI+"/labels?at="+url.QueryEscape(at), "labels", "acme/widgets", "--at", at)
	}
	r.Want("bug MEMBER; docs <nil>", `SELECT label_name, actor_association FROM labels_at_merge WHERE repo_full_name = 'acme/widgets' AND target_number = 1 ORDER BY 1`)
	r.expect(r.call("GET", targetPath(pr)+"/labels?at=2025-03-03T13:00:00+01:00&label=BUG", ""), http.StatusOK, `"as_of":"2025-03-03T12:00:00Z"`) // a bare plus
	r.expect(r.call("GET", targetPath(pr)+"/labels?at=03/04/2025", ""), http.StatusBadRequest, "could be 3 April 2025 or 4 March 2025")
	r.expect(r.call("GET", targetPath(issue)+"/labels?at=closed", ""), http.StatusBadRequest, "is open, not closed")
	r.wantRefusal("could be 3 April 2025 or 4 March 2025", "labels", "acme/widgets", "--at", "03/04/2025")
	r.wantRefusal("is open, not merged", "labels", "acme/widgets#2", "--at", "merged")

	w.RenameLabel(r.Bug, "bounty", r.Bob)
	r.Flush()
	r.expect(r.call("GET", targetPath(pr)+"/labels?at=merged&label=bug", ""), http.StatusOK, `"name":"bounty"`)
}

func TestAsOfAPrintedTimeOnGitLab(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	mr := r.Open(forge.PR)
	r.World.AddLabel(mr, r.Bug, r.Ann)
	r.backfill()
	name := r.Repo.FullName() + "!1"
	printed := strings.Fields(strings.Split(r.run("history", name), "\n")[1])[0]
	if out := r.run("labels", name, "--at", printed); !strings.HasSuffix(printed, ".123Z") || !strings.Contains(out, "bug") {
		t.Errorf("as of %s:\n%s", printed, out)
	}
}

// On GitLab an owner can backdate an action, so the last in time need not be the last.
func TestAsOfWithBackdatedEvents(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.answerAt(1, 0)
	w, issue := r.World, r.Open(forge.Issue)
	r.answerAt(5, 0)
	w.EditLabels(issue, r.Ann, []*forge.Label{r.Bug, r.Docs}, nil)
	r.answerAt(3, 0)
	w.EditLabels(issue, r.Bob, nil, []*forge.Label{r.Bug, r.Docs})
	w.AddLabel(issue, r.Docs, r.Bob)
	r.answerAt(9, 0)
	r.backfill()
	r.Want("docs bob", presentSQL)
	r.wantAnswersAgree()
}

func describeIntervals(page query.IntervalPage) string {
	return answerLines(page.Items, func(i query.Interval) string {
		length := fmt.Sprint(i.Seconds/3600, "h")
		if i.Seconds > 100*24*3600 {
			length = "long"
		} else if i.Estimated {
			length = "short"
		}
		return strings.TrimSpace(fmt.Sprint(i.TargetNumber, " ", i.LabelName, " ", console.Cell(i.StartedByLogin), ">", console.Cell(i.EndedByLogin), " ", length, " ", i.Note()))
	})
}

func TestTimeInLabel(t *testing.T) {
	r := answersRig(t)
	w := r.World
	a, b, c := r.Open(forge.Issue), r.Open(forge.Issue), r.Open(forge.Issue)
	r.answerAt(2, 0)
	w.AddLabel(a, r.Bug, r.Ann, forge.RecordedTwice)
	w.AddLabel(b, r.Bug, r.Ann)
	r.answerAt(2, 10)
	w.RemoveLabel(a, r.Bug, r.Bob)
	r.answerAt(3, 0)
	w.AddLabel(a, r.Bug, r.Bob)
	w.RemoveLabel(a, r.Bug, r.Bob)
	r.answerAt(4, 2)
	w.Close(b, r.Ann)
	r.answerAt(5, 0)
	w.AddLabel(b, r.Docs, r.Ann)
	w.AddLabel(c, r.Docs, r.Ann)
	r.backfill()

	const all = "1 bug ann>bob 10h; 1 bug bob>bob 0h; 2 bug ann> 50h still on, target closed; 2 docs ann> 0h still on, target closed; 3 docs ann> long running"
	wantAnswer(r.rig, all, describeIntervals, widgetsAPI+"/label-intervals", "report", "intervals", "acme/widgets")
	wantAnswer(r.rig, "1 bug bob>bob 0h", describeIntervals, targetPath(a)+"/label-intervals?since=2025-03-03", "report", "intervals", "acme/widgets#1", "--since", "2025-03-03")

	times := func(page query.LabelTimes) string {
		return answerLines(page.Items, func(t query.LabelTime) string {
			return fmt.Sprintf("%s %d %d %.4g %.4g", t.LabelName, t.Intervals, t.Running, min(*t.Median/3600, 999), min(*t.P90/3600, 999))
		})
	}
	wantAnswer(r.rig, "bug 3 0 10 42; docs 1 1 999 999", times, widgetsAPI+"/label-times", "report", "times", "acme/widgets")
	wantAnswer(r.rig, "bug 2 0 30 46", times, widgetsAPI+"/label-times?since=2025-03-02&until=2025-03-02", "report", "times", "acme/widgets", "--since=2025-03-02", "--until=2025-03-02")
	r.Want("bug 3 36000", `SELECT label_name, intervals, median_seconds FROM label_times('acme/widgets') WHERE label_name = 'bug'`)

	days := func(d query.LabelDays) string {
		return d.Days[0] + " " + answerLines(d.Items, func(s query.LabelSeries) string { return fmt.Sprint(s.LabelName, s.OpenTargets) })
	}
	wantAnswer(r.rig, "2025-03-01 bug[0 1 1 0 0 0]; docs[0 0 0 0 1 1]", days, widgetsAPI+"/label-days?since=2025-03&until=2025-03-06", "report", "days", "acme/widgets", "--since=2025-03", "--until=2025-03-06")
	wantAnswer(r.rig, "2025-03-03 bug[1 0]", days, widgetsAPI+"/label-days?since=2025-03-03&until=2025-03-04", "report", "days", "acme/widgets", "--since=2025-03-03", "--until=2025-03-04")
	r.expect(r.call("GET", widgetsAPI+"/label-days?since=1999", ""), http.StatusBadRequest, "at most 3660")
	r.expect(r.call("GET", widgetsAPI+"/label-days?since=2999", ""), http.StatusOK, `"warnings":["the period begins in the future`)
	r.wantRefusal("choose times, intervals", "report", "time", "acme/widgets")
	wantAnswer(r.rig, "bug 2 0 5 9", times, targetPath(a)+"/label-times", "report", "times", "acme/widgets#1")
	if out := r.run("report", "acme/widgets"); !strings.Contains(out, "10h") || !strings.Contains(out, "leads, not findings") {
		t.Errorf("the overview:\n%s", out)
	}
}

func TestIntervalsWithNoEventAtAnEnd(t *testing.T) {
	r := answersRig(t)
	w, gone, doomed := r.World, r.Open(forge.Issue), r.World.NewLabel(r.Repo, "doomed", r.Ann)
	issue := r.Open(forge.Issue)
	w.AddLabel(gone, r.Bug, r.Ann)
	w.AddLabel(issue, r.Bug, r.Ann)
	w.AddLabel(issue, doomed, r.Ann)
	w.SetHidden(w.AddLabel(issue, r.Docs, r.Ann, forge.NoHook), true)
	w.DropLabel(issue, r.Bug)
	r.Flush()
	r.backfill()
	w.DeleteLabel(doomed, r.Ann)
	w.Delete(gone, r.Ann)
	r.Flush()
	wantAnswer(r.rig, "1 bug ann> long target gone; 2 bug ann> long off with no event; 2 doomed ann> long label deleted; 2 docs > short on with no event; running",
		describeIntervals, widgetsAPI+"/label-intervals", "report", "intervals", "acme/widgets")
	wantAnswer(r.rig, "1 bug ann; 2 bug ann; 2 docs ?; 2 doomed ann", describeLabels, widgetsAPI+"/labels?at=2025-04", "labels", "acme/widgets", "--at=2025-04")
	r.wantAnswersAgree()
}

func TestAnswersForAnotherWritersRows(t *testing.T) {
	r := answersRig(t)
	r.Query(`
		INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp") VALUES
		('Old/Mirror', 7, 'pr', 'bug', 'labeled', '1', 'ann', '2025-03-01Z'), ('Old/Mirror', 7, 'pr', 'bug', 'unlabeled', '2', 'bob', '2025-03-02Z'),
		('Old/Mirror', 7, 'pr', 'bug', 'labeled', '2', 'bob', '2025-03-03Z'), ('Old/Mirror', NULL, 'pr', 'bug', 'labeled', '2', 'bob', '2025-03-03Z')`)
	wantAnswer(r.rig, "7 bug bob", describeLabels, "/api/v1/pulls/old/mirror/7/labels", "labels", "old/mirror#7")
	r.expect(r.call("GET", "/api/v1/repos/old/mirror/label-intervals", ""), http.StatusOK, "rows wait to be taken in for Old/Mirror")
	if _, stderr, _ := r.try("status"); !strings.Contains(stderr, "3 rows of another writer wait") {
		t.Errorf("status says: %s", stderr)
	}
	r.run("dedup")
	wantAnswer(r.rig, "7 bug ann", describeLabels, "/api/v1/repos/old/mirror/labels?at=2025-03-01", "labels", "old/mirror", "--at=2025-03-01")
	wantAnswer(r.rig, "7 bug ann>bob 24h; 7 bug bob> long running", describeIntervals, "/api/v1/repos/old/mirror/label-intervals", "report", "intervals", "old/mirror")
	wantAnswer(r.rig, "7 put_back bug bob [ann bob bob]", describeSigns, "/api/v1/repos/old/mirror/signs", "report", "signs", "old/mirror")
	r.expect(r.call("GET", "/api/v1/pulls/old/mirror/7/labels?at=merged", ""), http.StatusBadRequest, "not yet known when")
	r.expect(r.call("GET", "/api/v1/pulls/old/mirror/8/labels", ""), http.StatusNotFound, "no pull request 8")
}

func describeSigns(page query.SignPage) string {
	return answerLines(page.Items, func(s query.Sign) string {
		var actors []string
		for _, e := range s.Events {
			actors = append(actors, console.Cell(e.ActorLogin))
		}
		if s.Rename != nil {
			actors = append(actors, "was "+s.Rename.OldName)
		}
		return fmt.Sprint(s.TargetNumber, " ", s.Kind, " ", s.LabelName, " ", console.Cell(s.ActorLogin), " ", actors)
	})
}

func TestSigns(t *testing.T) {
	r := answersRig(t)
	w := r.World
	cy, robot := w.NewAccount("cy", forge.User), w.NewAccount("triage", forge.Bot)
	w.SetMembers(r.Owner, r.Ann, cy)
	honest, pr, issue := r.Open(forge.PR), r.Open(forge.PR), r.Open(forge.Issue)
	for day, step := range []func(){
		func() { w.AddLabel(honest, r.Docs, r.Ann) },
		func() { w.RemoveLabel(honest, r.Docs, r.Ann) },
		func() { w.AddLabel(honest, r.Bug, r.Ann) },
		func() { w.RemoveLabel(honest, r.Bug, r.Ann) },
		func() { w.AddLabel(honest, r.Bug, r.Ann); w.Merge(honest, r.Ann) },
		func() { w.AddLabel(pr, r.Bug, r.Bob); w.Merge(pr, r.Ann) }, // 7 March
		func() { w.AddLabel(pr, r.Docs, r.Ann) },
		func() { w.AddLabel(issue, r.Bug, robot) },
		func() { w.RemoveLabel(issue, r.Bug, cy) },
		func() { w.AddLabel(issue, r.Bug, cy); w.Close(issue, cy) },
		func() { w.RemoveLabel(issue, r.Bug, cy) },
		func() { w.Phantom(honest, forge.Unlabeled, r.Bug, cy) },
		func() { r.Flush(); w.RenameLabel(r.Docs, "bounty", cy); w.RenameLabel(r.Bug, "Bug", cy) },
	} {
		r.answerAt(day+2, 0)
		step()
	}
	r.Flush()
	r.backfill()

	all := []string{
		"2 renamed bounty cy [ann was docs]", "1 unconfirmed Bug cy [cy]", "3 after_close Bug cy [cy]",
		"3 put_back Bug cy [triage[bot] cy cy]", "3 not_maintainer Bug triage[bot] [triage[bot]]", "2 after_merge bounty ann [ann]",
		"2 not_maintainer Bug bob [bob]", "2 own_target Bug bob [bob]",
	}
	for filter, want := range map[string][]string{
		"":                                   all,
		"trust=Triage,@cy":                   all[5:],
		"trust=bob[bot]&until=2025-03-07":    all[6:], // the user bob is not that bot
		"label=BOUNTY":                       {all[0], all[5]},
		"since=2025-03-09&until=2025-03-11":  all[3:5],
		"sign=own-target,renamed":            {all[0], all[7]},
		fmt.Sprint("actor=id:", r.Ann.ID):    all[5:6],
		"actor=triage[bot]&sign=after_close": nil,
	} {
		args := []string{"report", "signs", "acme/widgets"}
		for flag := range strings.FieldsFuncSeq(filter, func(r rune) bool { return r == '&' }) {
			args = append(args, "--"+flag)
		}
		wantAnswer(r.rig, strings.Join(want, "; "), describeSigns, widgetsAPI+"/signs?"+filter, args...)
	}
	wantAnswer(r.rig, strings.Join(all[2:5], "; "), describeSigns, targetPath(issue)+"/signs", "report", "signs", "acme/widgets#3")
	r.Want("7", `SELECT count(*) FROM label_signs('{triage}') WHERE repo_full_name = 'acme/widgets'`)
	r.expect(r.call("GET", widgetsAPI+"/signs?sign=guilt", ""), http.StatusBadRequest, "choose from [not_maintainer")

	var paged []string
	for cursor := new(""); cursor != nil; {
		page := fetch[query.SignPage](r.rig, widgetsAPI+"/signs?limit=1&cursor="+*cursor)
		if paged, cursor = append(paged, describeSigns(page)), page.NextCursor; page.Total() != len(all) || !page.MaintainersKnown {
			t.Fatalf("a page counts %v", page.Counts)
		}
	}
	if got, want := strings.Join(paged, "; "), strings.Join(all, "; "); got != want {
		t.Errorf("page by page:\n got: %s\nwant: %s", got, want)
	}

	// A label that is on with only a webhook behind it is credited to that webhook's sender.
	hidden := r.Open(forge.Issue)
	w.SetHidden(w.AddLabel(hidden, r.Bug, r.Bob), true)
	r.Flush()
	r.backfill("--full")
	r.Want("not_maintainer; own_target; unconfirmed", `SELECT sign FROM label_signs() WHERE target_number = 4 ORDER BY 1`)

	r.Query(`DELETE FROM maintainers`)
	r.Query(`UPDATE lt_repos SET roles_first_listed_at = NULL`)
	r.expect(r.call("GET", widgetsAPI+"/signs?sign=not_maintainer", ""), http.StatusOK, `"maintainers_known":false`)
	r.Want("0", `SELECT count(*) FROM label_signs() WHERE sign = 'not_maintainer'`)
}

func TestEvidence(t *testing.T) {
	r := answersRig(t)
	issue := r.Open(forge.Issue)
	r.World.AddLabel(issue, r.Bug, r.Ann)
	first := r.Courier.Take()[0]
	again := first
	again.ID = "sent-again"
	r.deliver(first, again)
	r.Pass(time.Hour)
	r.World.Phantom(issue, forge.Labeled, r.Docs, r.Bob)
	r.Flush()
	r.backfill()
	before := r.Query(versionsSQL)
	evidence := fetch[query.TargetEvidence](r.rig, targetPath(issue)+"/evidence")
	got := answerLines(evidence.Items, func(e query.RowEvidence) string {
		return fmt.Sprint(e.Event != nil, len(e.Sightings), e.Sightings[0].Covered, " ", e.Sightings[0].ActorLogin)
	})
	if want := "true 2 true ann; false 1 true bob"; got != want || fmt.Sprint(evidence.Read.Labels) != "[bug]" {
		t.Errorf("got %s and %v, want %s", got, evidence.Read, want)
	}
	r.Want(before, versionsSQL)
}
