package gitlab

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// GitLab leaves the members of a private invited group out of a list in silence, and the group
// too. So a list is known to be whole only by who asks for it.

// listGap says why the token's list of the project's members may lack some; "" if it cannot.
func (r *reader) listGap(ctx context.Context) (string, error) {
	known, ok := r.listGaps.Load(r.project)
	if kept, isKept := known.(keptGap); ok && isKept && time.Now().Before(kept.until) {
		return kept.why, nil
	}
	why, err := r.findListGap(ctx)
	if errors.Is(err, provider.ErrForbidden) {
		why, err = "the token may not read its own membership, which tells whether it sees invited groups: let it read its user and the group's members", nil
	}
	if err == nil {
		r.listGaps.Store(r.project, keptGap{why, time.Now().Add(time.Hour)})
	}
	return why, err
}

type keptGap struct {
	why   string
	until time.Time
}

// firstWholeVersion is the first that lists an invited group's members to those who are not among them.
const firstWholeVersion = 17

func (r *reader) findListGap(ctx context.Context) (string, error) {
	self, err := r.self(ctx)
	if err != nil || self.Admin {
		return "", err
	}
	// Only a fine-grained token is refused this, and only recent versions have those.
	about, _, err := get[struct{ Version string }](ctx, r, "/version", nil)
	if err != nil && !errors.Is(err, provider.ErrForbidden) && !errors.Is(err, timeline.ErrNotFound) {
		return "", err
	}
	major, _, _ := strings.Cut(about.Version, ".")
	if n, err := strconv.Atoi(major); err == nil && n < firstWholeVersion {
		return fmt.Sprintf("GitLab before %d.0 hides the members of private invited groups: use an administrator's token, or upgrade GitLab", firstWholeVersion), nil
	}
	p, _, err := get[project](ctx, r, r.path(""), nil)
	if err != nil {
		return "", err
	}
	path, of := r.path(""), "project"
	if p.Namespace.Kind != "user" {
		path, of = fmt.Sprint("/groups/", p.Namespace.ID), "project's group"
	}
	if _, _, err = get[member](ctx, r, fmt.Sprint(path, "/members/all/", self.ID), nil); errors.Is(err, timeline.ErrNotFound) {
		return "GitLab hides the members of private invited groups from a token whose user is not in the " + of + ": use the token of one of its members", nil
	}
	return "", err
}
