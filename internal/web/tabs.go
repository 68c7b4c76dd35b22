package web

import (
	"slices"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Tabs leads to the scope's lists, with the filters that were asked for, and not the page's defaults.
func (q *question) Tabs() []link {
	current := q.list.route
	if q.list.parent != "" {
		current = q.list.parent
	}
	return q.site.tabs(q.Scope, current, paramsOf(q.visit))
}

// tabs leads to a scope's lists. Where no filter in force says otherwise, each is as it is most often wanted.
func (s *site) tabs(scope query.Scope, current string, inForce params) []link {
	tab := func(name, route string, defaults ...string) link {
		p := s.lists[route].carrying(inForce)
		if scope.IsTarget() && route == "" {
			p = inForce.keeping([]string{"tz"})
		}
		hasPeriod := len(p.keeping(periodFilters).values) > 0
		for pair := range slices.Chunk(defaults, 2) {
			if !scope.IsTarget() && p.Get(pair[0]) == "" && (!hasPeriod || !slices.Contains(periodFilters, pair[0])) {
				p = p.changed(pair...)
			}
		}
		return link{name, listPath(scope, route, p.values), route == current}
	}
	var all []link
	if scope.Name() == "" {
		all = append(all, link{"Sync", "/", current == "/"})
	}
	all = append(all, tab("Overview", ""), tab("Payout", "payout", "period", "this month"))
	if scope.Target.Type != timeline.Issue {
		all = append(all, tab("Audit", "audit", "period", "this month"))
	}
	if !scope.IsTarget() {
		all = append(all, tab("Targets", "targets", "status", "open"))
	}
	return append(all,
		tab("Labels", "labels"),
		tab("Queue", "waiting"),
		tab("Times", "label-times", "since", "90d"),
		tab("Flow", "flow", "since", "1y", "by", string(query.Month)),
		tab("Signs", "signs"),
		tab("History", "label-events", "since", "7d"),
	)
}

var periodFilters = []string{"period", "since", "until"}

// carrying returns those of another page's filters that mean the same on l.
func (l list) carrying(from params) params {
	p := from.keeping(l.filters).changed("only", "", "allow", "")
	if l.route == "waiting" {
		p = p.changed("status", "")
	}
	if !l.snapshot {
		return p.changed("at", "")
	}
	if at, _ := when.ParseMoment(p.Get("at"), time.Now()); at.Anchor != "" { // a bad one is refused there
		p = p.changed("at", "")
	}
	return p.changed("period", "", "since", "", "until", "")
}

// backParam holds the page whose count led to a list.
const backParam = "back"

// Behind is List for the items behind a count, with the way back.
func (q *question) Behind(route string, changes ...string) string {
	return q.List(route, append(changes, backParam, q.URL.RequestURI())...)
}

// Back is the path of the page whose count led here, or else of the list's summary, if it has one.
func (q *question) Back() string {
	if back := ownPage(q.Query.Get(backParam)); back != "/" {
		return back
	}
	if q.list.parent == "" {
		return ""
	}
	return q.List(q.list.parent)
}
