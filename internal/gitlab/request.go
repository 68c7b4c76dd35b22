package gitlab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	perPage  = 100 // the most that GitLab gives
	maxPages = 1000
	maxReply = 32 << 20
	graphQL  = "/api/graphql" // the one path that is not under /api/v4
)

// reply is what comes with a body.
type reply struct {
	date      time.Time // GitLab's clock; zero if it did not say
	more      bool      // there is a further page
	paged     bool      // it had paging headers at all
	total     string    // of a list; empty above 10,000
	etag      string
	unchanged bool // the ETag that was sent still holds, so there is no body
}

// get decodes the reply to a path under /api/v4.
func get[T any](ctx context.Context, r *reader, path string, query url.Values) (T, reply, error) {
	return getChanged[T](ctx, r, path, query, "")
}

// getChanged is get, unless the reply would have that ETag.
func getChanged[T any](ctx context.Context, r *reader, path string, query url.Values, etag string) (T, reply, error) {
	var value T
	body, header, err := r.send(ctx, path, query, etag)
	unchanged := errors.Is(err, errUnchanged)
	if err != nil && !unchanged {
		return value, reply{}, err
	}
	if !unchanged && (bytes.Equal(bytes.TrimSpace(body), []byte("null")) || provider.Decode(body, &value) != nil) {
		return value, reply{}, r.garbled(path)
	}
	date, _ := http.ParseTime(header.Get("Date"))
	// Link is only looked at: the next page's address is our own, so the token stays here.
	link := strings.Join(header.Values("Link"), ",")
	return value, reply{
		date: date, total: header.Get("X-Total"), etag: header.Get("ETag"), unchanged: unchanged,
		more:  header.Get("X-Next-Page") != "" || strings.Contains(link, `rel="next"`),
		paged: link != "" || header.Get("X-Page") != "" || len(header.Values("X-Next-Page")) > 0,
	}, nil
}

func paged(query url.Values, page, size int) url.Values {
	query.Set("page", strconv.Itoa(page))
	query.Set("per_page", strconv.Itoa(size))
	return query
}

// getPage fetches one page of a list. GitLab filters after paging, so a short page is
// the last only if the headers say so; if a proxy has dropped them, an empty one is.
func getPage[T any](ctx context.Context, r *reader, path string, query url.Values, page, size int) ([]T, reply, error) {
	values, rep, err := get[[]T](ctx, r, path, paged(query, page, size))
	rep.more = rep.more || (!rep.paged && len(values) >= size)
	return values, rep, err
}

// getAll fetches every page of a list, and returns the first one's reply. Unless the
// list only grows at its end, a change of length on the way may have hidden an entry.
func getAll[T any](ctx context.Context, r *reader, path string, query url.Values, appendOnly bool) ([]T, reply, error) {
	var all []T
	var first reply
	for page := 1; page <= maxPages; page++ {
		values, rep, err := getPage[T](ctx, r, path, query, page, perPage)
		if err != nil {
			return nil, reply{}, err
		}
		if page == 1 {
			first = rep
		} else if !appendOnly && rep.total != first.total {
			return nil, reply{}, fmt.Errorf("the list %s changed while it was read", path)
		}
		if all = append(all, values...); !rep.more {
			return all, first, nil
		}
	}
	return nil, reply{}, fmt.Errorf("the list %s is longer than the limit of %d entries", path, maxPages*perPage)
}

func (r *reader) garbled(path string) error {
	return fmt.Errorf("the reply from %s to %s is not what GitLab's API gives: if this lasts, check GITLAB_URL and any proxy", r.host, path)
}

var errUnchanged = errors.New("not modified")

func (r *reader) send(ctx context.Context, path string, query url.Values, etag string) ([]byte, http.Header, error) {
	if r.project == "" {
		return nil, nil, timeline.Errorf(timeline.ErrNotFound, "%q is not on %s: set GITLAB_URL to its GitLab", r.name, r.host)
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	address := r.base.String() + "/api/v4" + path
	if path == graphQL {
		address = r.base.String() + path
	}
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, err
	}
	// Every kind of token is taken as a bearer, and an OAuth token in no other way.
	req.Header = http.Header{"Authorization": {"Bearer " + r.token}, "Accept": {"application/json"}, "User-Agent": {"labeltrail"}}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	if err := r.quota.spend(); err != nil {
		return nil, nil, err
	}
	resp, err := r.client.Do(req)
	if err != nil {
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err // without the long address
		}
		return nil, nil, fmt.Errorf("ask %s: %w", r.host, err)
	}
	defer resp.Body.Close()
	if err := r.quota.note(resp.StatusCode, resp.Header); err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case resp.StatusCode == http.StatusNotModified && etag != "":
		return nil, resp.Header, errUnchanged
	case resp.StatusCode != http.StatusOK:
		return nil, nil, r.refusal(resp.StatusCode, path)
	case err != nil:
		return nil, nil, fmt.Errorf("read the reply from %s: %w", r.host, err)
	case len(body) > maxReply:
		return nil, nil, timeline.Errorf(provider.ErrTooHeavy, "the reply from %s to %s is over the limit of %d MiB", r.host, path, maxReply>>20)
	}
	return body, resp.Header, nil
}

// refusal explains a status. It never quotes the body, which a proxy may fill with our headers.
func (r *reader) refusal(status int, path string) error {
	switch status {
	case http.StatusUnauthorized:
		return timeline.Errorf(provider.ErrCredentials, "%s refused GITLAB_TOKEN: it is wrong, expired or revoked", r.host)
	case http.StatusForbidden:
		return timeline.Errorf(provider.ErrForbidden, "%s forbids %s: GITLAB_TOKEN needs the read_api scope and the Reporter role in %s", r.host, path, r.name)
	case http.StatusRequestTimeout:
		return timeline.Errorf(provider.ErrTooHeavy, "%s timed out (408) on %s", r.host, path)
	case http.StatusNotFound:
		return timeline.Errorf(timeline.ErrNotFound, "project %q was not found: check the name, and that GITLAB_TOKEN can see it", r.name)
	}
	return fmt.Errorf("%s answered %d %s to %s", r.host, status, http.StatusText(status), path)
}
