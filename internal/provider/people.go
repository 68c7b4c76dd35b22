package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"labeltrail/internal/timeline"
)

// People is who has a part in a repository, from one listing.
type People struct {
	Maintainers []timeline.Maintainer // someone may be listed under more than one association
	Grants      []timeline.Grant
	Rosters     Rosters // for the next listing
	// AskedForMembers says that Rosters.Members is new, and not that of the last listing.
	AskedForMembers bool
	// Gap says why the listing may lack people, and what to do. It is empty if the listing is known to be whole.
	Gap string
}

// Doubt says whose roles the listing leaves unknown, and why; "" if nobody's.
func (p People) Doubt() string {
	var doubts []string
	if p.Gap != "" {
		doubts = append(doubts, "the role of anyone who is not listed is unknown, since "+p.Gap)
	}
	if slices.ContainsFunc(p.Grants, func(g timeline.Grant) bool { return g.Role == timeline.RoleUnknown }) {
		doubts = append(doubts, "a custom role on a base of Read is unknown, since the provider does not say whether it may label: name its holders with --trust")
	}
	return strings.Join(doubts, "; ")
}

// Rosters are a provider's lists of people as last fetched, so that the next listing can
// ask for each page only if it has changed. Any may be nil.
type Rosters struct {
	Access    Roster // everyone with a role in the repository
	Outsiders Roster // those of them who are not the owner's members
	Members   Roster // the owner's, which all its repositories share; nil if they may not be listed
	// MembersAreFresh says that Members is recent enough not to be asked for.
	MembersAreFresh bool
}

// Roster is one list of people, by page.
type Roster []RosterPage

// RosterPage is one page of a Roster.
type RosterPage struct {
	ETag   string
	Grants []timeline.Grant // with RoleNone for someone who is listed but has no role
	More   bool             // another page may follow
}

// Grants returns the entries of all the pages.
func (r Roster) Grants() []timeline.Grant {
	var all []timeline.Grant
	for _, page := range r {
		all = append(all, page.Grants...)
	}
	return all
}

const (
	maxRosterPages = 1000
	maxRosterWalks = 3
)

// Refresh fetches the list again. fetch gets a page's number, from 1, and that page as
// it was last, which it returns if the provider says that nothing has changed.
//
// Pages go by offset, so one person leaving during a walk hides another. A list of
// several pages is believed only once two walks in a row agree.
func (r Roster) Refresh(fetch func(number int, last RosterPage) (RosterPage, error)) (Roster, error) {
	for range maxRosterWalks {
		next, err := r.walk(fetch)
		if err != nil || len(next) == 1 || slices.Equal(next.Grants(), r.Grants()) {
			return next, err
		}
		r = next
	}
	return nil, errors.New("the list kept changing while it was read")
}

func (r Roster) walk(fetch func(number int, last RosterPage) (RosterPage, error)) (Roster, error) {
	var next Roster
	for i := range maxRosterPages {
		var last RosterPage
		if i < len(r) {
			last = r[i]
		}
		page, err := fetch(i+1, last)
		if err != nil {
			return nil, err
		}
		if next = append(next, page); !page.More {
			return next, nil
		}
	}
	return nil, fmt.Errorf("the list is longer than the limit of %d pages", maxRosterPages)
}
