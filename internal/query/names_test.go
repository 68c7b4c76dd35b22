package query_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

// The test's database has the locale C, in which lower() knows only ASCII.
func TestLabelNames(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	target := repo.Open(issue, bob, 1)
	for _, name := range []string{"Évolution", "ΟΔΌΣ", "İstanbul", "awaiting-review", "backend ⚙️", "area/ci", "a.b[1]"} {
		target.Add(name, ann, 2)
	}
	repo.Open(issue, bob, 1).Add("unused", ann, 2).Remove("unused", ann, 3)
	repo.Read()
	b.Write("acme/widgets", 9, "Задача", timeline.Labeled, "cy", 4)

	b.wantLabels(repo.Scope(), labelLine, map[string]string{
		"label=évolution":              "1 Évolution ann",
		"label=E\u0301VOLUTION":        "1 Évolution ann",
		"label=οδός&label= istanbul ":  "1 İstanbul ann; 1 ΟΔΌΣ ann",
		"label=ЗАДАЧА":                 "9 Задача cy",
		"label=unused":                 "",
		"label=awaiting-rveiew":        `! no label is named "awaiting-rveiew"; did you mean "awaiting-review"?`,
		"label=backend&label=area/ci":  `1 area/ci ann ! no label is named "backend"; did you mean "backend ⚙️"?`,
		"label=zzzzzz":                 `! no label is named "zzzzzz"`,
		"label=%00%ff'--":              "! no label is named \"\ufffd\ufffd'--\"",
		"label_glob=A*":                "1 a.b[1] ann; 1 area/ci ann; 1 awaiting-review ann",
		"label_glob=?.b[1]&label=οδός": "1 a.b[1] ann; 1 ΟΔΌΣ ann",
		"label_glob=review*":           `! no label's name fits "review*"; did you mean "awaiting-review"?`,
	})
}

func TestAFormerNameCountsWhereNoLabelHasIt(t *testing.T) {
	b := newBed(t)
	renamed, reused, both := b.Repo("acme/renamed"), b.Repo("acme/reused"), b.Repo("acme/both")
	for _, repo := range []*querytest.Repo{renamed, reused} {
		repo.Open(issue, bob, 1).Add("bug", ann, 2)
		repo.Read()
		repo.Rename("bug", "fault", 3)
		repo.Rename("fault", "defect", 4)
	}
	reused.Open(issue, bob, 5).Add("bug", ann, 6)
	both.Open(issue, bob, 1).Add("bug", ann, 2).Add("defect", ann, 2)
	reused.Read()
	both.Read()

	b.wantLabels(renamed.Scope(), labelLine, map[string]string{
		"label=BUG": "1 defect ann", "label=fault": "1 defect ann", "label_glob=bu*": `! no label's name fits "bu*" now: "bug" was renamed "defect"`,
	})
	b.wantLabels(query.Scope{Owner: "acme"}, repoLabelLine, map[string]string{"label=bug": "acme/both 1 bug ann; acme/renamed 1 defect ann; acme/reused 2 bug ann"})
}

func TestALoginFindsItsLastHolder(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	newAnn, hookedAs, readAs := timeline.Actor{ID: 50, Login: "Ann"}, timeline.Actor{ID: 60, Login: "Helper"}, timeline.Actor{ID: 60, Login: "helper-agent[bot]"}
	first := repo.Open(issue, bob, 1).Add("old-ann", ann, 20).Hook("bot", hookedAs, 21).Add("bot", readAs, 21).Add("robot", robot, 22)
	repo.Read()
	repo.ForgetTargets()
	repo.Open(issue, newAnn, 1).Add("new-ann", newAnn, 2) // an older action, in a later read
	repo.Read()
	b.Write("acme/widgets", 9, "theirs", timeline.Labeled, "robot", 4)

	name := func(l query.PresentLabel) string { return l.Name }
	b.wantLabels(repo.Scope(), name, map[string]string{
		"actor=ann": "new-ann", "author=@ANN": "new-ann", "actor=id:1": "old-ann",
		"actor=helper": "bot", "actor=helper-agent": "bot", "actor=robot[bot]": "robot; theirs", "actor=Robot,ann": "robot; new-ann; theirs",
		"actor=ann[bot]": `! no account named "ann[bot]" is known in acme/widgets`,
	})

	b.wantLabels(first.Scope(), name, map[string]string{"actor=ann": ""})

	// The same number on another host is someone else.
	lab := b.Repo("gitlab.com/acme/gears")
	lab.Open(issue, cy, 1).Add("stranger", timeline.Actor{ID: 50, Login: "dee"}, 2).Add("lab-ann", timeline.Actor{ID: 1, Login: "ann"}, 2)
	lab.Read()
	b.wantLabels(query.Scope{}, name, map[string]string{"actor=ann": "new-ann; lab-ann"})
}

func TestTargetFilters(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(issue, ann, 1).Add("bug", ann, 2)
	repo.Open(issue, bob, 1).Add("bug", bob, 2).Do(timeline.Close, ann, 3)
	repo.Open(pr, bob, 1).Add("bug", bob, 2).Do(timeline.Merge, ann, 3)
	repo.Read()
	b.Write("acme/widgets", 2, "theirs", timeline.Labeled, "", 2.5)

	for params, want := range map[string]string{"author=bob": "2 3", "status=Open,merged": "1 3", "status=closed": "2", "type=MR": "3", "type=issues&author=bob": "2"} {
		f, scope := b.filter(params), repo.Scope()
		for list, numbers := range map[string]string{
			"labels":    lines(collect(b, b.Answers.StreamLabels, scope, f), func(l query.PresentLabel) string { return strconv.Itoa(l.TargetNumber) }),
			"intervals": lines(collect(b, b.Answers.StreamIntervals, scope, f), func(i query.Interval) string { return strconv.Itoa(i.TargetNumber) }),
			"history":   lines(collect(b, b.Answers.StreamHistory, scope, f), func(r query.HistoryRow) string { return console.Cell(r.TargetNumber) }),
			"signs":     lines(collect(b, b.Answers.StreamSigns, scope, f), func(s query.Sign) string { return strconv.Itoa(s.TargetNumber) }),
		} {
			b.want(list+" with "+params, strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(numbers, "; "))), " "), want)
		}
	}
	b.wantLabels(repo.Scope(), labelLine, map[string]string{"status=closed": "2 bug bob; 2 theirs"})
}

func TestFiltersThatAreRefused(t *testing.T) {
	for want, typed := range map[string]query.TypedFilter{
		"choose from [open closed merged]": {Statuses: []string{"open,shut"}},
		"choose from [issue pr]":           {Type: "epic"},
		"swap since and until":             {Since: "2025-04", Until: "2025-03"},
		"at most 100 values":               {Globs: slices.Repeat([]string{"a*"}, 101)},
	} {
		if _, err := typed.Parse(time.Now()); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", typed, err, want)
		}
	}
}
