package web

import (
	"fmt"
	"hash/crc32"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

var functions = template.FuncMap{
	"text":     console.Text, // shows what could hide or reverse text
	"chip":     func(name, color string) chip { return chip{name, colorOf(name, color)} },
	"who":      who,
	"count":    console.Count[int],
	"count64":  console.Count[int64],
	"length":   when.Length,
	"exact":    when.Format,
	"share":    func(part, whole int) percent { return 100 * percent(part) / percent(max(whole, part, 1)) },
	"stamp":    stamp,
	"ago":      ago,
	"sentence": sentence,
	"deref":    console.Cell[string],
	"repo":     func(name string) repoName { return repoName(name) },
}

// chip is a label as it is drawn.
type chip struct{ Name, Color string }

// standInColors are for labels whose own is unknown.
var standInColors = []string{"4c8dff", "e8833a", "2fb380", "c65bd6", "d9b310", "e5534b", "27b1c4", "8b93a7"}

func colorOf(name, color string) string {
	if color = timeline.Color(color); color == "" {
		color = standInColors[crc32.ChecksumIEEE([]byte(name))%uint32(len(standInColors))]
	}
	return "#" + color
}

func who(login *string) string {
	if login == nil || *login == "" {
		return "someone unknown"
	}
	return console.Text(*login)
}

func stamp(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05") }

func ago(t time.Time) string {
	age := time.Since(t)
	if age < time.Minute {
		return "just now"
	}
	if age > 30*day {
		return t.UTC().Format("2 Jan 2006")
	}
	largest, _, _ := strings.Cut(when.Length(age.Seconds()), " ")
	return largest + " ago"
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if word, _, _ := strings.Cut(text, " "); !strings.Contains(word, "/") { // a repository keeps its case
		first = unicode.ToUpper(first)
	}
	return console.Text(string(first)+text[size:]) + "."
}

// repoName is a repository's full name.
type repoName string

// route spells the name as the routes do.
func (n repoName) route() string {
	owner, rest, _ := strings.Cut(string(n), "/")
	return url.PathEscape(owner) + "/" + url.PathEscape(rest)
}

// URL is the repository's page.
func (n repoName) URL() string { return "/repos/" + n.route() }

// Parent is all of the name before Base.
func (n repoName) Parent() string { return string(n[:strings.LastIndex(string(n), "/")+1]) }

// Base is the last part of the name.
func (n repoName) Base() string { return string(n[len(n.Parent()):]) }

// TargetPath returns the path of a target's page.
func TargetPath(repo string, key timeline.TargetKey) string {
	word := "issues"
	if key.Type == timeline.PR {
		word = "pulls"
	}
	return fmt.Sprintf("/%s/%s/%d", word, repoName(repo).route(), key.Number)
}

// targetLink leads to a target's page.
type targetLink struct{ URL, Name, Title string }

func linkTo(repo store.Repo, key timeline.TargetKey, title string) targetLink {
	mark := "#"
	if repo.Platform == timeline.GitLab && key.Type == timeline.PR {
		mark = "!"
	}
	return targetLink{TargetPath(repo.FullName, key), fmt.Sprint(mark, key.Number), title}
}

// params is a page's parameters, from which its links are made.
type params struct {
	path   string
	values url.Values
}

func paramsOf(v visit) params { return params{v.URL.EscapedPath(), v.URL.Query()} }

// Get returns a parameter.
func (q params) Get(name string) string { return q.values.Get(name) }

// All returns each value of a parameter.
func (q params) All(name string) []string { return q.values[name] }

// With returns the page's address with parameters changed, given as name, value, and so
// on. An empty value drops its name. Any change goes back to the first page of a listing.
func (q params) With(pairs ...string) string {
	values := url.Values{}
	for name, all := range q.values {
		if name != "cursor" && strings.Join(all, "") != "" {
			values[name] = all
		}
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		if values.Del(pairs[i]); pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(q.path+"?"+values.Encode(), "?")
}
