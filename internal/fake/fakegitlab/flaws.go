package fakegitlab

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"labeltrail/internal/fake/forge"
)

// Flaws are lasting surprises that GitLab's source, or its users' reports, show.
type Flaws struct {
	// NamesakesShift orders labels of one title differently on every other page.
	NamesakesShift bool
	// Cache is what lists of merge requests do with with_labels_details.
	Cache Cache
	// HeavyPage is the most merge requests that a list can give without a 408; 0 for no limit.
	HeavyPage int
	// SortsByID is what GitLab 15 does when asked to sort by created_at.
	SortsByID bool
	// ListedUpTo ends a walk at this number, though the count does not; 0 for no end.
	ListedUpTo int
	// MergeRequestsOff turns them off in every project.
	MergeRequestsOff bool
	// RelatedRefused forbids the list of an issue's merge requests.
	RelatedRefused bool
	// OAuth makes the tokens OAuth's, which are taken only as a bearer.
	OAuth bool
	// NoWorkItems is a GitLab whose GraphQL does not know them yet.
	NoWorkItems bool
}

// Cache is the state of GitLab's cache of each merge request's JSON.
type Cache int

// The possibilities. From GitLab 15 to 17, the cache's key ignores with_labels_details.
const (
	CacheBypassed Cache = iota
	CacheEmpty          // the first request for a merge request fixes its shape
	CacheHasNames       // another client of the same user has asked first, without details
)

// WithRandomFlaws returns b with some of the flaws, and of the differences between versions,
// that still let a reader learn everything. Seeds 0 and 1 have each of them between them, as
// do 2 and 3, and so on.
func (b Behaviour) WithRandomFlaws(seed uint64) Behaviour {
	pair := rand.New(rand.NewPCG(seed/2, 14))
	drawn := func() bool { return pair.Uint64N(2) == seed%2 }
	b.NamesakesShift, b.SortsByID, b.OAuth = drawn(), drawn(), drawn()
	b.NewGhost, b.ActionedAt, b.NoClosedAt = drawn(), drawn(), drawn()
	if b.Cache = CacheEmpty; drawn() {
		b.Cache = CacheHasNames
	}
	if size := 3 + pair.IntN(10); drawn() {
		b.HeavyPage = size
	}
	return b
}

// showsLabelDetails reports whether a list gives the target's labels as objects.
func (c *call) showsLabelDetails(t *forge.Target) bool {
	asked := c.query.Get("with_labels_details") == "true"
	if t.Type != forge.PR || c.behaviour.Cache == CacheBypassed {
		return asked
	}
	type entry struct{ id, updatedAt int64 }
	first, _ := c.cache.LoadOrStore(entry{t.ID, t.UpdatedAt.Unix()}, asked && c.behaviour.Cache == CacheEmpty)
	return first.(bool)
}

// sortLabels sorts by title alone, which leaves the order of namesakes to chance.
func (c *call) sortLabels(labels []*forge.Label) {
	if offset, size := c.window(); c.behaviour.NamesakesShift && offset/size%2 == 1 {
		slices.Reverse(labels)
	}
	slices.SortStableFunc(labels, func(a, b *forge.Label) int { return cmp.Compare(a.Name, b.Name) })
}

var workItemQuery = regexp.MustCompile(`^\{project\(fullPath:"([^"]+)"\)\{workItems\(iid:"(\d+)"\)\{nodes\{iid\}\}\}\}$`)

// graphQL answers one query: whether a project has a work item of some number.
func (s *Server) graphQL(c *call) {
	asked := workItemQuery.FindStringSubmatch(c.query.Get("query"))
	if asked == nil {
		c.refuse(http.StatusBadRequest, "This fake does not know the query")
		return
	}
	if c.behaviour.NoWorkItems {
		c.reply(object{"errors": []object{{"message": "Field 'workItems' doesn't exist on type 'Project'", "extensions": object{"code": "undefinedField"}}}})
		return
	}
	s.world.Read(func(v forge.View) {
		var project object
		if r := v.RepoNamed(cmp.Or(s.opts.Host, c.r.Host) + "/" + asked[1]); r != nil && !r.AccessLost {
			nodes := []object{}
			if iid, _ := strconv.Atoi(asked[2]); c.mayRead(r.Target(forge.Issue, iid)) {
				nodes = append(nodes, object{"iid": asked[2]})
			}
			project = object{"workItems": object{"nodes": nodes}}
		}
		c.reply(object{"data": object{"project": project}})
	})
}
