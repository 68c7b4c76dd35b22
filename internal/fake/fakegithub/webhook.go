package fakegithub

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // GitHub still sends the old signature.
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"net/http"
	"strconv"
	"time"

	"labeltrail/internal/fake/forge"
)

const hookID = 4_400_000_001

// Sign returns the X-Hub-Signature-256 header for a body.
func Sign(secret string, body []byte) string { return "sha256=" + mac(sha256.New, secret, body) }

func mac(h func() hash.Hash, secret string, body []byte) string {
	m := hmac.New(h, []byte(secret))
	m.Write(body)
	return hex.EncodeToString(m.Sum(nil))
}

// post renders a delivery and hands it to the courier.
func (s *Server) post(out forge.Delivery, members func(*doc)) {
	if s.opts.Courier == nil {
		return
	}
	d := s.newDoc()
	d.object("", func() {
		if out.Action != "" {
			d.text("action", out.Action)
		}
		members(d)
	})
	out.Body, out.IDHeader, out.Header = d.buf, "X-GitHub-Delivery", http.Header{}
	out.Header.Set("Content-Type", "application/json")
	out.Header.Set("User-Agent", "GitHub-Hookshot/0000000")
	out.Header.Set("X-GitHub-Event", out.Event)
	out.Header.Set("X-GitHub-Hook-ID", strconv.Itoa(hookID))
	kind, id := "repository", out.RepoID
	if s.opts.AppKey != nil {
		kind, id = "integration", s.opts.AppID
	}
	out.Header.Set("X-GitHub-Hook-Installation-Target-Type", kind)
	out.Header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.FormatInt(id, 10))
	if s.opts.Secret != "" {
		out.Header.Set("X-Hub-Signature-256", Sign(s.opts.Secret, out.Body))
		out.Header.Set("X-Hub-Signature", "sha1="+mac(sha1.New, s.opts.Secret, out.Body))
	}
	s.opts.Courier.Post(out)
}

func (s *Server) newDoc() *doc {
	return &doc{buf: make([]byte, 0, 2<<10), ids: idFormat(s.Behaviour().NewNodeIDs), pad: s.opts.Pad}
}

// Ping queues a ping, which has no action, repository or sender.
func (s *Server) Ping() {
	s.post(forge.Delivery{Event: "ping"}, func(d *doc) {
		d.text("zen", "Keep the evidence.")
		d.number("hook_id", hookID)
		d.object("hook", func() {
			d.number("id", hookID)
			d.flag("active", true)
			d.raw("events", `["issues","label","pull_request","repository"]`)
		})
	})
}

// hookNames gives each change's event and action. An empty event is the
// target's own. A conversion has no webhook.
var hookNames = map[forge.ChangeKind][2]string{
	forge.TargetOpened: {"", "opened"}, forge.TargetEdited: {"", "edited"}, forge.TargetClosed: {"", "closed"},
	forge.TargetReopened: {"", "reopened"}, forge.TargetDeleted: {"", "deleted"}, forge.TargetTransferred: {"", "transferred"},
	forge.TargetDrafted: {"", "converted_to_draft"}, forge.TargetReady: {"", "ready_for_review"}, forge.TargetPushed: {"", "synchronize"},
	forge.LabelAdded: {"", "labeled"}, forge.LabelRemoved: {"", "unlabeled"}, forge.LabelDropped: {"", "unlabeled"},
	forge.LabelCreated: {"label", "created"}, forge.LabelRenamed: {"label", "edited"},
	forge.LabelRecolored: {"label", "edited"}, forge.LabelDeleted: {"label", "deleted"},
	forge.RepoRenamed: {"repository", "renamed"}, forge.RepoTransferred: {"repository", "transferred"},
	forge.BranchChanged:  {"repository", "edited"},
	forge.AccountRenamed: {"installation_target", "renamed"},
	forge.RoleSet:        {"member", ""}, forge.TeamRoleSet: {"team", "edited"}, forge.MemberRoleSet: {"membership", "added"},
	forge.MemberJoined: {"organization", "member_added"}, forge.MemberLeft: {"organization", "member_removed"},
}

func (s *Server) announce(c forge.Change) {
	names, ok := hookNames[c.Kind]
	if !ok || c.Repo.Host != "" {
		return
	}
	out := forge.Delivery{Event: names[0], Action: names[1], RepoID: c.Repo.ID}
	owner := c.Repo.Owner
	if c.Repo.ID == 0 {
		owner = c.Account
	}
	if c.Kind == forge.RoleSet {
		out.Action = memberAction(c)
	}
	if in := s.installationFor(owner.ID, c.Repo.ID); in != nil {
		out.InstallationID = in.id
	} else if s.opts.AppKey != nil {
		return // an App hears only from where it is installed
	}
	if c.Kind == forge.LabelAdded || c.Kind == forge.LabelRemoved {
		c.Target.UpdatedAt = c.Target.UpdatedAt.Add(s.skew())
	}
	switch c.Target.Type {
	case forge.Issue:
		out.Event = "issues"
	case forge.PR:
		out.Event = "pull_request"
	}
	s.post(out, func(d *doc) {
		switch c.Target.Type {
		case forge.Issue:
			d.target("issue", c.Repo, c.Target)
		case forge.PR:
			d.number("number", int64(c.Target.Number))
			d.target("pull_request", c.Repo, c.Target)
		}
		if c.Label.ID != 0 && c.Kind != forge.LabelDropped {
			d.label("label", c.Repo, c.Label)
		}
		d.changes(c)
		d.roleChange(c)
		if c.Kind == forge.AccountRenamed {
			d.account("account", owner)
			d.text("target_type", string(owner.Kind))
		} else if c.Repo.ID != 0 {
			d.repo("repository", c.Repo)
		}
		if owner.Kind == forge.Org {
			d.organization(owner)
		}
		if c.Actor.ID != 0 {
			d.account("sender", c.Actor)
		}
		if out.InstallationID != 0 {
			d.object("installation", func() {
				d.number("id", out.InstallationID)
				d.text("node_id", LegacyNodeID("IntegrationInstallation", out.InstallationID))
			})
		}
	})
}

func (s *Server) skew() time.Duration {
	b := s.Behaviour()
	s.mu.Lock()
	defer s.mu.Unlock()
	return b.SkewMin + time.Second*time.Duration(s.skewRand.Int64N(1+max(0, int64((b.SkewMax-b.SkewMin)/time.Second))))
}

func (d *doc) changes(c forge.Change) {
	changes := func(members func()) { d.object("changes", members) }
	from := func(name string) func() { return func() { d.object(name, func() { d.text("from", c.From) }) } }
	switch c.Kind {
	case forge.TargetEdited:
		changes(from("title"))
	case forge.LabelRenamed:
		changes(from("name"))
	case forge.LabelRecolored:
		changes(from("color"))
	case forge.BranchChanged:
		changes(from("default_branch"))
	case forge.AccountRenamed:
		changes(from("login"))
	case forge.RepoRenamed:
		changes(func() { d.object("repository", from("name")) })
	case forge.RepoTransferred:
		former := func() { d.account("user", c.Account) }
		if c.Account.Kind == forge.Org {
			former = func() { d.organization(c.Account) }
		}
		changes(func() { d.object("owner", func() { d.object("from", former) }) })
	case forge.TargetOpened, forge.TargetTransferred:
		age := "new_"
		if c.Kind == forge.TargetOpened {
			age = "old_"
		}
		if c.Other.ID != 0 {
			changes(func() {
				d.target(age+"issue", c.OtherRepo, c.Other)
				d.repo(age+"repository", c.OtherRepo)
			})
		}
	}
}
