package erase

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Name is an account as a person typed it.
type Name struct {
	Host      string // empty for any
	ID, Login string // one of them
}

// ParseName reads bob, @bob or id:123, perhaps after a host, as in a profile's URL.
func ParseName(typed string) (Name, error) {
	var n Name
	text := strings.TrimSpace(typed)
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		text = u.Host + u.Path
	}
	text = strings.Trim(text, "/")
	if i := strings.LastIndex(text, "/"); i >= 0 {
		n.Host, text = strings.ToLower(strings.TrimPrefix(text[:i], "www.")), text[i+1:]
	}
	if len(text) > 3 && strings.EqualFold(text[:3], "id:") {
		n.ID = text[3:]
	} else if n.Login = strings.TrimPrefix(text, "@"); n.Login == "" || strings.ContainsAny(n.Login, ": ,") {
		return n, timeline.Errorf(timeline.ErrInvalid, "%.80q is not one account: write its login, or id:123", typed)
	}
	return n, nil
}

func (n Name) String() string {
	return strings.TrimPrefix(n.Host+"/"+cmp.Or(n.Login, "id:"+n.ID), "/")
}

func (n Name) fits(m mention) bool {
	if n.Host != "" && n.Host != m.Host {
		return false
	}
	if n.ID != "" {
		return m.ID == n.ID
	}
	return timeline.SameLogin(n.Login, m.Login)
}

// findAccounts returns the accounts that have had a name, by host and id. Rows with no id
// count as an account of their own only where none with an id has had their login.
func findAccounts(name Name, all []mention) []Name {
	found, hasID := map[Name]bool{}, map[string]bool{}
	for _, m := range all {
		if name.fits(m) && m.ID != "" {
			found[Name{Host: m.Host, ID: m.ID}], hasID[m.Host] = true, true
		}
	}
	for _, m := range all {
		if name.fits(m) && !hasID[m.Host] {
			found[Name{Host: m.Host, Login: name.Login}] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Name) int { return cmp.Compare(a.String(), b.String()) })
}

// describe returns one of those accounts with the logins that only it has had, and then the others.
func describe(one Name, all []mention) (account store.Account, shared []string) {
	account = store.Account{Host: one.Host, ID: store.ActorOf(one.ID, "").ID}
	var logins []string
	for _, m := range all {
		if one.fits(m) && m.Login != "" {
			logins = append(logins, m.Login)
		}
	}
	slices.Sort(logins)
	for _, login := range slices.Compact(logins) {
		if len(findAccounts(Name{Host: one.Host, Login: login}, all)) > 1 {
			shared = append(shared, login)
		} else {
			account.Logins = append(account.Logins, login)
		}
	}
	return account, shared
}

func ambiguous(name Name, accounts []Name, all []mention) error {
	text := fmt.Sprintf("%d accounts have had the name %s. Erase one at a time, by one of these names:", len(accounts), name)
	for _, one := range accounts {
		account, shared := describe(one, all)
		text += fmt.Sprintf("\n%s (%s)", one, strings.Join(slices.Concat(shared, account.Logins), ", "))
	}
	return timeline.Errorf(timeline.ErrInvalid, "%s", text)
}
