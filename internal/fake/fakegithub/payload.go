package fakegithub

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/fake/forge"
)

const (
	site = "https://github.com/"
	api  = "https://api.github.com/"
)

func avatar(id int64) string {
	return "https://avatars.githubusercontent.com/u/" + strconv.FormatInt(id, 10) + "?v=4"
}

func targetURL(repo string, t forge.TargetFacts) string {
	if t.Type == forge.PR {
		return site + repo + "/pull/" + strconv.Itoa(t.Number)
	}
	return site + repo + "/issues/" + strconv.Itoa(t.Number)
}

func fullName(r forge.RepoState) string { return r.Owner.Login + "/" + r.Name }

// doc writes the JSON objects that webhooks and REST share.
type doc struct {
	buf []byte
	ids idFormat
	pad bool
}

// key begins a member, or with an empty name an element.
func (d *doc) key(name string) {
	if n := len(d.buf); n > 0 && d.buf[n-1] != '{' && d.buf[n-1] != '[' {
		d.buf = append(d.buf, ',')
	}
	if name != "" {
		d.buf = append(appendString(d.buf, name), ':')
	}
}

func (d *doc) raw(name, json string)       { d.key(name); d.buf = append(d.buf, json...) }
func (d *doc) text(name, v string)         { d.key(name); d.buf = appendString(d.buf, v) }
func (d *doc) number(name string, v int64) { d.key(name); d.buf = strconv.AppendInt(d.buf, v, 10) }
func (d *doc) flag(name string, v bool)    { d.raw(name, strconv.FormatBool(v)) }

func (d *doc) time(name string, t time.Time) {
	if t.IsZero() {
		d.raw(name, "null")
	} else {
		d.text(name, t.UTC().Format(time.RFC3339))
	}
}

func (d *doc) object(name string, members func()) {
	d.raw(name, "{")
	members()
	d.buf = append(d.buf, '}')
}

func (d *doc) array(name string, elements func()) {
	d.raw(name, "[")
	elements()
	d.buf = append(d.buf, ']')
}

// links writes the many *_url members that make real payloads large.
func (d *doc) links(base, names string) {
	if !d.pad {
		return
	}
	for name := range strings.FieldsSeq(names) {
		d.text(name+"_url", base+"/"+name)
	}
}

func (d *doc) account(name string, a forge.AccountState) {
	if a.ID == 0 {
		d.raw(name, "null")
		return
	}
	d.object(name, func() { d.accountMembers(a) })
}

func (d *doc) accountMembers(a forge.AccountState) {
	login := a.Login
	if a.Kind == forge.Bot {
		login += "[bot]"
	}
	d.text("login", login)
	d.number("id", a.ID)
	d.text("node_id", d.ids.of(string(a.Kind), "", a.ID))
	d.text("avatar_url", avatar(a.ID))
	d.text("html_url", site+a.Login)
	d.links(api+"users/"+a.Login, "followers following gists starred subscriptions organizations repos events received_events")
	d.text("type", string(a.Kind))
	d.flag("site_admin", false)
}

// organization differs from an owner or a sender: it has no type.
func (d *doc) organization(a forge.AccountState) {
	d.object("organization", func() {
		d.text("login", a.Login)
		d.number("id", a.ID)
		d.text("node_id", d.ids.of(string(a.Kind), "", a.ID))
		d.text("avatar_url", avatar(a.ID))
		d.links(api+"orgs/"+a.Login, "repos events hooks issues members public_members")
	})
}

func (d *doc) repoSummary(r forge.RepoState) {
	d.number("id", r.ID)
	d.text("node_id", d.ids.of("Repository", "", r.ID))
	d.text("name", r.Name)
	d.text("full_name", fullName(r))
	d.flag("private", r.Private)
}

func (d *doc) repo(name string, r forge.RepoState) {
	d.object(name, func() {
		d.repoSummary(r)
		d.account("owner", r.Owner)
		d.text("html_url", site+fullName(r))
		d.text("url", api+"repos/"+fullName(r))
		d.links(api+"repos/"+fullName(r), `forks keys collaborators teams hooks issue_events events assignees branches tags blobs
			git_tags git_refs trees statuses languages stargazers contributors subscribers subscription commits git_commits comments
			issue_comment contents compare merges archive downloads issues pulls milestones notifications labels releases deployments`)
		d.time("created_at", r.CreatedAt)
		d.time("updated_at", r.CreatedAt)
		d.text("default_branch", r.Branch())
		d.flag("has_issues", !r.IssuesOff)
		d.flag("archived", false)
		if r.Private {
			d.text("visibility", "private")
		} else {
			d.text("visibility", "public")
		}
		if d.pad {
			for count := range strings.FieldsSeq("size stargazers_count watchers_count forks_count open_issues_count forks open_issues watchers") {
				d.number(count, 42)
			}
			for flag := range strings.FieldsSeq("fork has_projects has_downloads has_wiki has_pages has_discussions disabled allow_forking is_template") {
				d.flag(flag, false)
			}
			d.raw("topics", `["tooling","widgets"]`)
			d.raw("license", "null")
		}
	})
}

func (d *doc) label(name string, r forge.RepoState, l forge.LabelState) {
	d.object(name, func() {
		d.number("id", l.ID)
		d.text("node_id", d.ids.of("Label", l.NodeID, r.ID, l.ID))
		d.text("url", api+"repos/"+fullName(r)+"/labels/"+url.PathEscape(l.Name))
		d.text("name", l.Name)
		d.text("color", l.Color)
		d.flag("default", false)
		d.raw("description", "null")
	})
}

var longBody = strings.Repeat("Steps to reproduce:\r\n1. Open the \"widgets\" page.\r\n2. Press save twice.\r\n\r\n", 30)

func (d *doc) target(name string, r forge.RepoState, t forge.TargetState) {
	d.object(name, func() { d.targetMembers(r, t) })
}

func (d *doc) targetMembers(r forge.RepoState, t forge.TargetState) {
	self := api + "repos/" + fullName(r) + "/issues/" + strconv.Itoa(t.Number)
	if t.Type == forge.PR {
		d.text("url", api+"repos/"+fullName(r)+"/pulls/"+strconv.Itoa(t.Number))
	} else {
		d.text("url", self)
		d.text("repository_url", api+"repos/"+fullName(r))
	}
	d.links(self, "labels comments events timeline")
	d.text("html_url", targetURL(fullName(r), t.TargetFacts))
	d.number("id", t.ID)
	d.text("node_id", d.ids.of(targetType(t.Type), t.NodeID, r.ID, t.ID))
	d.number("number", int64(t.Number))
	d.text("title", t.Title)
	d.account("user", t.Author)
	d.array("labels", func() {
		for _, l := range t.Labels {
			d.label("", r, l)
		}
	})
	if t.ClosedAt.IsZero() {
		d.text("state", "open")
	} else {
		d.text("state", "closed")
	}
	d.time("created_at", t.CreatedAt)
	d.time("updated_at", t.UpdatedAt)
	d.time("closed_at", t.ClosedAt)
	if t.Type == forge.PR {
		d.time("merged_at", t.MergedAt)
		d.flag("merged", !t.MergedAt.IsZero())
		d.flag("draft", t.Draft)
		d.account("merged_by", t.MergedBy)
		d.object("head", func() { d.text("sha", t.Head()) })
		d.object("base", func() { d.text("ref", t.BaseBranch()) })
	} else if t.CloseReason != "" {
		d.text("state_reason", string(t.CloseReason))
	}
	if t.Author.ID == r.Owner.ID {
		d.text("author_association", "OWNER")
	} else {
		d.text("author_association", "CONTRIBUTOR")
	}
	if d.pad {
		d.flag("locked", false)
		d.raw("assignees", "[]")
		d.raw("milestone", "null")
		d.text("body", longBody)
	} else {
		d.raw("body", "null")
	}
}
