package fakegithub

import (
	"slices"
	"sync"
	"time"

	"labeltrail/internal/fake/forge"
)

const firstInstallationID = 5_000_000_001

// Enterprise is a kind of account that can install an App, and owns no repository.
const Enterprise forge.AccountKind = "Enterprise"

type installation struct {
	id        int64
	owner     *forge.Account
	all       bool
	createdAt time.Time

	mu      sync.Mutex
	repos   map[int64]bool
	removed bool
}

// covers reports whether it reaches the repository, or with 0 the owner.
func (in *installation) covers(ownerID, repoID int64) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return !in.removed && in.owner.ID == ownerID && (in.all || repoID == 0 || in.repos[repoID])
}

func (in *installation) live() bool { return in.covers(in.owner.ID, 0) }

func (s *Server) installationFor(ownerID, repoID int64) *installation {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.installations {
		if in.covers(ownerID, repoID) {
			return in
		}
	}
	return nil
}

func (s *Server) installation(id int64) *installation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := id - firstInstallationID; i >= 0 && i < int64(len(s.installations)) {
		return s.installations[i]
	}
	return nil
}

// Install installs the App on the given repositories of an owner, or with none
// on all that it has or will have. It queues the webhook, and returns the id.
func (s *Server) Install(owner *forge.Account, repos ...*forge.Repo) int64 {
	in := &installation{owner: owner, all: len(repos) == 0, createdAt: s.world.Clock.Now(), repos: map[int64]bool{}}
	in.set(repos, true)
	s.mu.Lock()
	in.id = firstInstallationID + int64(len(s.installations))
	s.installations = append(s.installations, in)
	s.mu.Unlock()
	s.postInstallation(in, "installation", "created", func(d *doc, v forge.View) { d.repoList("repositories", in.reach(v)) })
	return in.id
}

// Uninstall removes an installation, kills its tokens and queues the webhook.
func (s *Server) Uninstall(id int64) {
	in := s.installation(id)
	s.postInstallation(in, "installation", "deleted", func(d *doc, v forge.View) { d.repoList("repositories", in.reach(v)) })
	in.mu.Lock()
	defer in.mu.Unlock()
	in.removed = true
}

// AddRepos adds to an installation on selected repositories, and queues the webhook.
func (s *Server) AddRepos(id int64, repos ...*forge.Repo) { s.changeRepos(id, "added", repos, nil) }

// RemoveRepos takes from an installation on selected repositories, and queues the webhook.
func (s *Server) RemoveRepos(id int64, repos ...*forge.Repo) {
	s.changeRepos(id, "removed", nil, repos)
}

// Narrow keeps an installation on all repositories to some. Its webhook names those that
// stay, and not those that go.
func (s *Server) Narrow(id int64, keep ...*forge.Repo) {
	in := s.installation(id)
	in.mu.Lock()
	in.all = false
	in.mu.Unlock()
	s.AddRepos(id, keep...)
}

func (s *Server) changeRepos(id int64, action string, added, removed []*forge.Repo) {
	in := s.installation(id)
	in.set(added, true)
	in.set(removed, false)
	s.postInstallation(in, "installation_repositories", action, func(d *doc, _ forge.View) {
		d.text("repository_selection", in.selection())
		d.repoList("repositories_added", added)
		d.repoList("repositories_removed", removed)
	})
}

func (in *installation) set(repos []*forge.Repo, on bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range repos {
		in.repos[r.ID] = on
	}
}

func (in *installation) reach(v forge.View) []*forge.Repo {
	return slices.DeleteFunc(slices.Clone(v.Repos()), func(r *forge.Repo) bool {
		return r.Host != "" || r.AccessLost || !in.covers(r.Owner.ID, r.ID)
	})
}

func (in *installation) selection() string {
	if in.all {
		return "all"
	}
	return "selected"
}

func (s *Server) postInstallation(in *installation, event, action string, members func(*doc, forge.View)) {
	s.world.Read(func(v forge.View) {
		s.post(forge.Delivery{Event: event, Action: action, InstallationID: in.id}, func(d *doc) {
			s.describe(d, "installation", in)
			members(d, v)
			d.account("sender", in.owner.Copy())
		})
	})
}

func (s *Server) describe(d *doc, name string, in *installation) {
	setup := s.Behaviour().Setup
	d.object(name, func() {
		d.number("id", in.id)
		if in.owner.Kind == Enterprise {
			d.object("account", func() {
				d.number("id", in.owner.ID)
				d.text("slug", in.owner.Login)
			})
			d.text("target_type", string(Enterprise))
			d.raw("permissions", "{}")
			return
		}
		d.account("account", in.owner.Copy())
		d.text("repository_selection", in.selection())
		d.number("app_id", s.opts.AppID)
		d.number("target_id", in.owner.ID)
		d.text("target_type", string(in.owner.Kind))
		d.permissions(setup)
		if setup.Suspended {
			d.time("suspended_at", in.createdAt)
		}
		d.time("created_at", in.createdAt)
	})
}

func (d *doc) repoList(name string, repos []*forge.Repo) {
	d.array(name, func() {
		for _, r := range repos {
			d.object("", func() { d.repoSummary(r.Copy()) })
		}
	})
}
