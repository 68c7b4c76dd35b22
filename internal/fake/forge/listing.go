package forge

// Listing is how lists of repositories mark one.
type Listing struct{ Fork, Archived bool }

// SetListing marks a repository as a fork, or as archived.
func (w *World) SetListing(r *Repo, l Listing) {
	defer w.lock()()
	if w.listings == nil {
		w.listings = map[*Repo]Listing{}
	}
	w.listings[r] = l
}

// Listing returns how a repository is marked.
func (v View) Listing(r *Repo) Listing { return v.w.listings[r] }

// Under returns the repositories of an owner and its subgroups.
func (v View) Under(owner *Account) []*Repo { return v.w.under(owner) }
