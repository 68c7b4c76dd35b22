package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"labeltrail/internal/api"
	"labeltrail/internal/console"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// question is a visit to a page about a scope. It holds what is shown above the answer,
// and makes the links to related answers.
type question struct {
	visit
	site   *site
	list   list
	filter query.Filter
	repos  map[string]store.Repo
	titles map[query.On]string

	badParams error

	Scope     query.Scope
	Query     params
	Sync      scopeHealth
	Form      form
	Period    *period
	FixedLink string
	Problem   string // with the filters, in place of an answer
	query.Notes
}

// scopeOf finds what a page's path names.
func (s *site) scopeOf(v visit) (query.Scope, error) {
	owner, repo, number := v.PathValue("owner"), v.PathValue("repo"), v.PathValue("number")
	switch {
	case owner == "":
		return query.Scope{PublicOnly: v.publicOnly()}, nil
	case repo == "":
		return s.subject(v, timeline.Ref{Owner: owner})
	case number == "":
		return s.subject(v, timeline.Ref{FullName: owner + "/" + repo})
	}
	n, err := strconv.ParseUint(provider.Unquote(number), 10, 31)
	if err != nil || n == 0 {
		return query.Scope{}, timeline.Errorf(timeline.ErrNotFound, "%.40q is not the number of an issue or pull request", number)
	}
	key := timeline.TargetKey{Type: timeline.Issue, Number: int(n)}
	if strings.HasPrefix(v.URL.Path, "/pulls/") {
		key.Type = timeline.PR
	}
	return s.subject(v, timeline.Ref{FullName: owner + "/" + repo, Target: key})
}

func (s *site) newQuestion(v visit, l list) (*question, error) {
	scope, err := s.scopeOf(v)
	if err != nil {
		return nil, err
	}
	repos, err := s.Answers.Repos(v.Context(), scope)
	if err != nil {
		return nil, err
	}
	q := &question{visit: v, site: s, list: l, Scope: scope, Query: paramsOf(v), repos: map[string]store.Repo{}}
	for _, repo := range repos {
		q.repos[repo.FullName] = repo
	}
	known := append(slices.Clone(l.filters), "cursor", backParam)
	q.badParams, q.Query = query.CheckParams(q.Query.values, known), q.Query.keeping(known)
	if _, err := url.ParseQuery(v.URL.RawQuery); err != nil {
		q.badParams = timeline.Errorf(timeline.ErrInvalid, "the address cannot be read (%.80s): write %% as %%25 and ; as %%3B", err)
	}
	q.Sync, err = s.scopeHealth(v, scope, repos)
	return q, err
}

// readFilter reads the page's parameters, or says why they cannot be obeyed.
func (q *question) readFilter() error {
	f, err := query.ReadFilter(q.Query.values, q.list.filters).Parse(q.now)
	if err = cmp.Or(q.badParams, err); err == nil {
		q.filter, q.FixedLink = f, fixedLink(q.Query, q.list.filters, q.now)
	}
	return err
}

// answering returns the handler for a list.
func (s *site) answering(l list) handler {
	return func(v visit) (page, error) {
		q, err := s.newQuestion(v, l)
		if err == nil && l.prepare != nil {
			err = l.prepare(q)
		}
		if err != nil {
			return page{}, err
		}
		q.Form.fill(q.Query, l)
		if q.Form.Labels, err = s.Answers.LabelNames(v.Context(), q.Scope, slices.Collect(maps.Values(q.repos)), maxSuggestions); err != nil {
			return page{}, err
		}
		p := page{title: strings.TrimSuffix(l.title+": "+q.Name(), ": "), repo: q.Scope.Repo.FullName, question: q}
		if err = q.readFilter(); err == nil {
			q.Period = newPeriod(q.filter.Period, q.now)
			p.body, err = l.answer(q)
		}
		if errors.Is(err, timeline.ErrInvalid) {
			q.Problem, p.status = err.Error(), http.StatusBadRequest
			return p, nil
		}
		if !q.NamesNothing(q.filter) { // or its warning takes the answer's place
			p.template = l.template()
		}
		return p, err
	}
}

func (q *question) page(limit int) query.Page {
	return query.Page{Cursor: q.Query.Get("cursor"), Limit: limit}
}

// Name is the scope's, or nothing for the whole store.
func (q *question) Name() string {
	if q.Scope.IsTarget() {
		return q.Scope.Name() + q.number(q.Scope.Repo, q.Scope.Target)
	}
	return q.Scope.Name()
}

// Crumbs is the owner and the repository above the scope.
func (q *question) Crumbs() (crumbs []link) {
	if name := repoName(q.Scope.Repo.FullName); name != "" {
		crumbs = append(crumbs, link{Name: name.Owner(), Path: name.OwnerPath()})
		if q.Scope.IsTarget() {
			crumbs = append(crumbs, link{Name: name.Base(), Path: name.Path()})
		}
	}
	return crumbs
}

// RepoList is the path that shows the sync of each of the scope's repositories.
func (q *question) RepoList() string {
	if q.Scope.Owner == "" {
		return "/"
	}
	return scopePath(q.Scope) + "#repos"
}

// link is a named path.
type link struct {
	Name, Path string
	Current    bool
}

// List returns the path of one of the scope's lists, with those of the filters in force
// that it takes, and with changes as for params.With.
func (q *question) List(route string, changes ...string) string {
	return listPath(q.Scope, route, q.Query.keeping(q.site.lists[route].filters).changed(changes...).values)
}

// download leads to a list as a file.
type download struct {
	Path   string
	Forced bool // it would be refused, for a warning that the page shows
}

// Download leads to a list as a file, with the filters in force.
func (q *question) Download(route string) download {
	l := q.site.lists[route]
	filters, forced := q.Query.keeping(l.filters), l.strict != nil && l.strict(q.filter) && q.Doubt() != nil
	if forced {
		filters = filters.changed("force", "true")
	}
	return download{q.downloadPath(route, filters), forced}
}

// downloadPath returns the API's route for a list, as CSV that Excel opens rightly.
func (q *question) downloadPath(route string, filters params) string {
	return q.apiPath(route, filters.changed("format", "csv", "bom", "true"))
}

func (q *question) apiPath(route string, filters params) string {
	if !q.publicOnly() {
		filters = filters.changed(api.SignInParam, q.URL.RequestURI())
	}
	return apiPrefix + strings.TrimPrefix(listPath(q.Scope, route, filters.values), wholeStorePath)
}

// note takes on the notes of an answer that the page shows.
func (q *question) note(answer query.Answer) {
	notes := answer.Noted()
	q.ReadThrough, q.Unknown = notes.ReadThrough, append(q.Unknown, notes.Unknown...)
	q.Warn(notes.Warnings...)
}

// notice is a warning, with links to the labels that may have been meant.
type notice struct {
	Text        string
	Suggestions []link
}

// Notices are the page's warnings.
func (q *question) Notices() (notices []notice) {
	for _, warning := range q.Warnings {
		n := notice{Text: warning}
		if i := slices.IndexFunc(q.Unknown, func(u query.UnknownName) bool { return u.Warning() == warning }); i >= 0 {
			n.Text = q.Unknown[i].Problem
			for _, name := range q.Unknown[i].Suggestions {
				n.Suggestions = append(n.Suggestions, link{Name: name, Path: q.Query.withLabel(q.Unknown[i].Typed, name)})
			}
		}
		notices = append(notices, n)
	}
	return notices
}

// Target leads to a target, by its number and, in a scope of several, its repository's name.
// It has a title once findTitles has been called.
func (q *question) Target(on query.On) targetLink {
	l := targetLink{TargetPath(on.Repo, on.Key()), q.number(q.repos[on.Repo], on.Key()), q.titles[on]}
	if q.Scope.Repo.FullName == "" {
		l.Name = strings.TrimPrefix(on.Repo, q.Scope.Owner+"/") + l.Name
	}
	return l
}

// subject is a target with its author.
type subject struct {
	targetLink
	Author *string
}

// Subject is Target for an item that describes its own.
func (q *question) Subject(on query.On, about query.Subject) subject {
	s := subject{q.Target(on), about.AuthorLogin}
	s.Title = console.Cell(about.Title)
	return s
}

func (q *question) number(repo store.Repo, key timeline.TargetKey) string {
	if key.Type == timeline.PR && repo.Platform != "" {
		return fmt.Sprint(q.site.Hosts.Site(repo.Platform).PullMark, key.Number)
	}
	return fmt.Sprint("#", key.Number)
}

func (q *question) findTitles(targets []query.On) error {
	byRepo := map[string][]timeline.TargetKey{}
	for _, on := range targets {
		byRepo[on.Repo] = append(byRepo[on.Repo], on.Key())
	}
	q.titles = map[query.On]string{}
	for name, keys := range byRepo {
		titles, err := q.site.Answers.Titles(q.Context(), query.Scope{Repo: q.repos[name], PublicOnly: q.Scope.PublicOnly}, keys)
		if err != nil {
			return err
		}
		for key, title := range titles {
			q.titles[query.On{TargetType: key.Type, TargetNumber: key.Number, Repo: name}] = title
		}
	}
	return nil
}

// Trusting returns the trusted accounts with one more.
func (q *question) Trusting(login string) string {
	return strings.Join(slices.Concat(q.Query.All("trust"), []string{login}), ", ")
}

// pager leads to a list's other pages.
type pager struct{ First, Next string }

// Pager is for a list that goes one way.
func (q *question) Pager(next *string) (p pager) {
	if q.Query.Get("cursor") != "" {
		p.First = q.Query.With()
	}
	if next != nil {
		p.Next = q.Query.With("cursor", *next)
	}
	return p
}
