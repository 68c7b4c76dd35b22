package fakegithub

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

func inRepo(s string) string { return `{repository(owner:"o",name:"r"){` + s + `}}` }

func TestNodeIDsMatchRealOnes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		typ, want string
		ids       []int64
	}{
		{"LabeledEvent", "MDEyOkxhYmVsZWRFdmVudDMyMjYzMjU2NTg=", []int64{3226325658}},
		{"Label", "MDU6TGFiZWwyNTEwMzMzNzcy", []int64{2510333772}},
		{"UnlabeledEvent", "UNLE_lADOCNXcUc6GaFiazwAAAALsE-dV", []int64{148233297, 2254985370, 12550661973}},
		{"Label", "LA_kwDOKSx6RM8AAAABYvnReA", []int64{690780740, 5955506552}},
		{"Bot", "BOT_kgDOBp1T0w", []int64{110973907}},
	} {
		got := NextNodeID(c.typ, c.ids...)
		if isLegacy(c.want) {
			got = LegacyNodeID(c.typ, c.ids[0])
		}
		if typ, id, ok := DecodeNodeID(c.want); got != c.want || !ok || typ != c.typ || id != c.ids[len(c.ids)-1] {
			t.Errorf("%s: encoded as %s, decoded as %s %d", c.want, got, typ, id)
		}
	}
}

func TestQueries(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{})
	priced := func(s string) string { return `{rateLimit{cost nodeCount} ` + inRepo(s)[1:] }
	const timeline = `timelineItems(first:100){nodes{__typename}}`
	legacy, next := LegacyNodeID("Issue", b.issue.ID), NextNodeID("Issue", b.repo.ID, b.issue.ID)
	for query, want := range map[string]string{
		priced(`issues(first:100){nodes{` + timeline + `}}`):                                       `"cost":1,"nodeCount":10100`,
		priced(`issues(first:74){nodes{labels(first:9){nodes{id}} ` + timeline + `}}`):             `"cost":1,`,
		priced(`issues(first:75){nodes{labels(first:9){nodes{id}} ` + timeline + `}}`):             `"cost":2,`,
		inRepo(`issues(first:101){nodes{id}}`):                                                     "EXCESSIVE_PAGINATION",
		inRepo(`issues{nodes{id}}`):                                                                "MISSING_PAGINATION_BOUNDARIES",
		inRepo(`issues(first:1,after:"x"){nodes{id}}`):                                             "INVALID_CURSOR_ARGUMENTS",
		inRepo(`issues{totalCount}`):                                                               `{"totalCount":1}`,
		inRepo(`issue(number:9){author{databaseId}}`):                                              "Field 'databaseId' doesn't exist on type 'Actor'",
		inRepo(`pullRequests(first:1,filterBy:{}){totalCount}`):                                    "doesn't accept argument 'filterBy'",
		inRepo(`pullRequest(number:1){id}`):                                                        `"type":"NOT_FOUND","path":["repository","pullRequest"]`,
		`{nodes(ids:[` + strings.Repeat(`"x",`, 101) + `]){id}}`:                                   "ARGUMENT_LIMIT",
		`{node(id:"` + legacy + `"){...on Issue{number}}}`:                                         `{"number":1}},"extensions":{"warnings":[{"type":"DEPRECATION"`,
		`{nodes(ids:["` + next + `"]){...on Issue{number}}}`:                                       `{"data":{"nodes":[{"number":1}]}}`,
		inRepo(`issues(first:100){nodes{repository{issues(first:100){nodes{` + timeline + `}}}}}`): "MAX_NODE_LIMIT_EXCEEDED",
		inRepo(`a:issueOrPullRequest(number:1){__typename ...F ...on PullRequest{id} ...on Issue{author{login} id @skip(if:true)}}`) +
			`fragment F on Issue{t:title author{__typename}}`: `{"a":{"__typename":"Issue","t":"first","author":{"__typename":"User","login":"ann"}}}`,
	} {
		b.expect(b.ask(query, nil), 200, want)
	}
}

func TestBehaviours(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{})
	check := func(behaviour Behaviour, want ...string) {
		t.Helper()
		b.SetBehaviour(behaviour)
		b.expect(b.ask(inRepo(`issue(number:1){labels(first:9){nodes{name}} timelineItems(first:9){nodes{...on LabeledEvent{label{name}}}}}`), nil), 200, want...)
	}
	b.w.RenameLabel(b.bug, "Bug", b.ann)
	check(Behaviour{}, `{"label":{"name":"Bug"}}`)
	check(Behaviour{OldLabelNames: true}, `[{"name":"Bug"}]`, `{"label":{"name":"bug"}}`)
	check(Behaviour{Lag: time.Minute}, `{"labels":{"nodes":[]},"timelineItems":{"nodes":[]}}`)
	b.w.Clock.Advance(time.Minute)
	b.w.RemoveLabel(b.issue, b.bug, b.ann)
	check(Behaviour{Lag: time.Minute}, `[{"name":"Bug"}]`, `[{"label":{"name":"Bug"}}]`)
	b.w.DeleteLabel(b.bug, b.ann)
	check(Behaviour{}, `[{"label":{"name":"Bug"}},{}]`)
	check(Behaviour{DeletedLabels: LabelNull}, `[{"label":null},{}]`)
	check(Behaviour{DeletedLabels: EventNull}, `[null,{}]`, `"nodes",0,"label"],"message":"Cannot return null for non-nullable field LabeledEvent.label"`)
	check(Behaviour{DeletedLabels: EventsMissing}, `"timelineItems":{"nodes":[]}`)
	b.w.Convert(b.issue, b.ann)
	check(Behaviour{}, `"issue":null`)
	check(Behaviour{ListConverted: true}, `"issue":{`)
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *string
}

func TestTargetTouchedMidWalkJumpsBehindTheCursor(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{})
	for range 5 {
		b.w.Clock.Advance(time.Second)
		b.w.Open(b.repo, forge.Issue, b.ann, "more")
	}
	b.Before(func(r Request) Fault {
		if r.N == 2 {
			b.w.Clock.Advance(time.Second)
			b.w.Touch(b.repo.Target(forge.Issue, 3))
		}
		return NoFault
	})
	var got []int
	for at := (pageInfo{HasNextPage: true}); at.HasNextPage; {
		page := decode[walkReply](t, b.ask(`query($c:String)`+inRepo(`list:issues(first:2,after:$c,orderBy:{field:UPDATED_AT,direction:DESC},
			filterBy:{since:"2024-01-01T00:00:01Z"}){nodes{number} pageInfo{hasNextPage endCursor}}`), map[string]any{"c": at.EndCursor}).Body.Bytes()).Data.Repository.List
		for _, n := range page.Nodes {
			got = append(got, n.Number)
		}
		at = page.PageInfo
	}
	if want := []int{6, 5, 4, 2}; !slices.Equal(got, want) {
		t.Errorf("walked %v, want %v", got, want)
	}
}

type walkTarget struct {
	Number        int
	TimelineItems struct {
		PageInfo pageInfo
		Nodes    []struct {
			Typename  string `json:"__typename"`
			ID        string
			CreatedAt time.Time
			Actor     struct{ DatabaseID int64 }
			Label     struct{ Name string }
		}
	}
}

type walkReply struct {
	Errors []gqlError
	Data   struct {
		Repository struct {
			One  walkTarget
			List struct {
				PageInfo pageInfo
				Nodes    []walkTarget
			}
		}
	}
}

const walkTimeline = `number timelineItems(first:$n,after:$t,itemTypes:[LABELED_EVENT,UNLABELED_EVENT]){pageInfo{hasNextPage endCursor} nodes{__typename
	...on LabeledEvent{id createdAt label{name} actor{...A}} ...on UnlabeledEvent{id createdAt label{name} actor{...A}}}}`

// walk reads every label event of a repository, n at a time.
func (b *bed) walk(r *forge.Repo, n int) (rows []forge.Row, legacy int) {
	ask := func(selection string, targets, events *string) walkReply {
		query := fmt.Sprintf(`query($n:Int!,$c:String,$t:String){repository(owner:%q,name:%q){%s}}
			fragment A on Actor{...on User{databaseId} ...on Bot{databaseId} ...on Mannequin{databaseId}}`, r.Owner.Login, r.Name, selection)
		reply := decode[walkReply](b.tb, b.ask(query, map[string]any{"n": n, "c": targets, "t": events}).Body.Bytes())
		if len(reply.Errors) > 0 {
			b.tb.Fatal(reply.Errors)
		}
		return reply
	}
	for typ, field := range map[string]string{"issue": "issue", "pr": "pullRequest"} {
		for at := (pageInfo{HasNextPage: true}); at.HasNextPage; {
			page := ask(`list:`+field+`s(first:$n,after:$c,orderBy:{field:UPDATED_AT,direction:ASC}){pageInfo{hasNextPage endCursor} nodes{`+walkTimeline+`}}`, at.EndCursor, nil).Data.Repository.List
			at = page.PageInfo
			for i := 0; i < len(page.Nodes); i++ {
				target := page.Nodes[i]
				for _, e := range target.TimelineItems.Nodes {
					_, id, _ := DecodeNodeID(e.ID)
					if isLegacy(e.ID) {
						legacy++
					}
					rows = append(rows, forge.Row{
						Repo: r.FullName(), Type: typ, Number: target.Number, LabelName: e.Label.Name, ActorID: e.Actor.DatabaseID,
						Action: strings.ToLower(strings.TrimSuffix(e.Typename, "Event")), At: e.CreatedAt, State: "confirmed", EventID: id,
					})
				}
				if more := target.TimelineItems.PageInfo; more.HasNextPage {
					page.Nodes = append(page.Nodes, ask(fmt.Sprintf(`one:%s(number:%d){%s}`, field, target.Number, walkTimeline), nil, more.EndCursor).Data.Repository.One)
				}
			}
		}
	}
	return rows, legacy
}

func TestAWalkFindsTheTruth(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{Points: -1})
	d := forge.NewDriver(b.w, forge.DriverOptions{Seed: 1, Repos: 2, Lifecycle: true, NullActors: true, Vanish: true})
	d.Steps(2000)
	for _, retired := range []bool{false, true} {
		b.SetBehaviour(Behaviour{NewNodeIDs: retired})
		var rows []forge.Row
		legacy := 0
		for _, r := range d.Repos {
			more, n := b.walk(r, 7)
			rows, legacy = append(rows, more...), legacy+n
		}
		// The walk reads no present labels, so each of them is one difference.
		report := forge.Compare(b.Truth(d.Repos...), rows, nil)
		if len(report.Differences) != report.Labels || len(rows) < 1000 || (legacy == 0) != retired || legacy == len(rows) {
			t.Errorf("%d legacy ids, %s", legacy, report)
		}
	}
}

func TestTypesAreAPartOfTheRealSchema(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{Schema: string(reference(t, "github/schema.graphql"))})
	for typ, list := range types {
		def := b.schema.Types[typ]
		// The schema lets a query ask for this kind of event, and names no type for it. The name is a guess.
		if def == nil && typ == "ArchivedEvent" && b.schema.Types["PullRequestTimelineItemsItemType"].EnumValues.ForName("ARCHIVED_EVENT") != nil {
			continue
		}
		if def == nil {
			t.Errorf("GitHub has no type %s", typ)
			continue
		}
		for name, f := range list {
			theirs := def.Fields.ForName(name)
			if theirs == nil || f.typ != "" && f.typ != theirs.Type.Name() {
				t.Errorf("GitHub has no %s.%s of type %q", typ, name, f.typ)
				continue
			}
			for arg := range strings.FieldsSeq(f.args) {
				if theirs.Arguments.ForName(arg) == nil {
					t.Errorf("GitHub's %s.%s takes no %s", typ, name, arg)
				}
			}
		}
	}
	b.expect(b.ask(inRepo(`issue(number:1){timelineItems(itemTypes:[MERGED_EVENT]){totalCount}}`), nil), 200, "IssueTimelineItemsItemType")
	b.expect(b.ask(inRepo(`name`), nil), 200, `{"data":{"repository":{"name":"r"}}}`)
	if len(b.Queries()) != 2 || b.Stats().Invalid != 1 {
		t.Errorf("queries %q, stats %+v", b.Queries(), b.Stats())
	}
}

func BenchmarkPage(b *testing.B) {
	bed := newBed(b, Options{Points: -1})
	forge.NewDriver(bed.w, forge.DriverOptions{Targets: 10_000}).Steps(200_000)
	query := `query($n:Int!,$t:String){repository(owner:"acme",name:"widgets"){issues(first:100){nodes{` + walkTimeline + `}}}} fragment A on Actor{login ...on User{databaseId}}`
	events := strings.Count(bed.ask(query, map[string]any{"n": 100}).Body.String(), "createdAt")
	for b.Loop() {
		bed.ask(query, map[string]any{"n": 100})
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
}
