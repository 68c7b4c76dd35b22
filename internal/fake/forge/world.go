// Package forge is a made-up code host that is the truth in tests and in the
// demo. Provider fakes serve it and turn its changes into webhooks; Compare
// tells how a store differs from it.
//
// Every method of World is safe for concurrent use. The fields of accounts,
// repositories, labels, targets and events are for reading only: inside Read,
// or from the one goroutine that changes the world. Ids never change. A call
// that no real host would allow, such as taking a name that is in use, panics.
package forge

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// firstID is past 32 bits, and past every id in real recordings.
const firstID = 1 << 36

// World holds everything that a code host knows.
type World struct {
	Clock Clock

	mu        sync.RWMutex
	lastID    int64
	lastSeq   int64
	observers []func(Change)
	accounts  map[int64]*Account
	logins    map[string]*Account
	repos     []*Repo
	repoIDs   map[int64]*Repo
	listings  map[*Repo]Listing
	repoNames map[string]*Repo // former names too, until they are taken
	labels    map[int64]*Label
	targets   map[int64]*Target
	events    map[int64]*Event
}

// New returns an empty world on real time.
func New() *World {
	return &World{
		lastID:   firstID,
		accounts: map[int64]*Account{}, logins: map[string]*Account{},
		repoIDs: map[int64]*Repo{}, repoNames: map[string]*Repo{},
		labels: map[int64]*Label{}, targets: map[int64]*Target{}, events: map[int64]*Event{},
	}
}

func (w *World) lock() (unlock func()) {
	w.mu.Lock()
	return w.mu.Unlock
}

func (w *World) newID() int64 {
	w.lastID++
	return w.lastID
}

func (w *World) second() time.Time { return w.Clock.Now().Truncate(time.Second) }

func fold(name string) string { return strings.ToLower(name) }

// View looks things up while the world stands still. A miss is nil.
type View struct{ w *World }

// Read calls f with the world locked against change.
func (w *World) Read(f func(View)) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	f(View{w})
}

// Repos returns every repository, oldest first.
func (v View) Repos() []*Repo { return v.w.repos }

// RepoNamed finds a repository by its full name or a former one, in any case.
func (v View) RepoNamed(fullName string) *Repo { return v.w.repoNames[fold(fullName)] }

// AccountNamed finds an account by its present login, in any case.
func (v View) AccountNamed(login string) *Account { return v.w.logins[fold(login)] }

// Repo finds a repository by id.
func (v View) Repo(id int64) *Repo { return v.w.repoIDs[id] }

// Account finds an account by id, deleted or not.
func (v View) Account(id int64) *Account { return v.w.accounts[id] }

// Label finds a label by id, deleted or not.
func (v View) Label(id int64) *Label { return v.w.labels[id] }

// Target finds a target by id, gone or not.
func (v View) Target(id int64) *Target { return v.w.targets[id] }

// Event finds an event by id, hidden or not.
func (v View) Event(id int64) *Event { return v.w.events[id] }

// NewAccount adds an account. The login of a renamed or deleted one is free.
func (w *World) NewAccount(login string, kind AccountKind) *Account {
	defer w.lock()()
	return w.newAccount(AccountState{w.newID(), login, kind})
}

func (w *World) newAccount(s AccountState) *Account {
	a := &Account{AccountState: s}
	w.takeLogin(a, s.Login)
	w.accounts[a.ID] = a
	return a
}

func (w *World) takeLogin(a *Account, login string) {
	if other := w.logins[fold(login)]; other != nil && other != a {
		panic(fmt.Sprintf("forge: login %q is taken", login))
	}
	w.freeLogin(a)
	a.Login, w.logins[fold(login)] = login, a
}

func (w *World) freeLogin(a *Account) {
	if w.logins[fold(a.Login)] == a {
		delete(w.logins, fold(a.Login))
	}
}

// RenameAccount changes a login, and with it the names of its repositories.
func (w *World) RenameAccount(a *Account, login string, by *Account) {
	defer w.lock()()
	from := a.Login
	w.takeLogin(a, login)
	owns := false
	for _, r := range w.repos {
		if r.Owner == a {
			w.repoNames[fold(r.FullName())], owns = r, true
		}
	}
	// Hosts tell nobody when a mere user is renamed.
	if owns {
		w.announce(Change{Kind: AccountRenamed, Account: a.Copy(), From: from}, by, nil, nil, nil)
	}
}

// DeleteAccount frees the login, and hides the actor of its past events.
func (w *World) DeleteAccount(a *Account) {
	defer w.lock()()
	a.Deleted = true
	w.freeLogin(a)
	w.noteRoles(w.repos...)
}
