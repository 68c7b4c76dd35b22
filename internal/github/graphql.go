package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
	"github.com/shurcooL/githubv4"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

type variables = map[string]any

// queryError is an entry of a reply's errors.
type queryError struct {
	Type    string            `json:"type"`
	Message string            `json:"message"`
	Path    []json.RawMessage `json:"path"`
}

// step returns a part of the error's path, or "".
func (e queryError) step(i int) string {
	if i < 0 || i >= len(e.Path) {
		return ""
	}
	return strings.Trim(string(e.Path[i]), `"`)
}

// hidesEvent reports whether the error only says that an event's label is deleted.
func (e queryError) hidesEvent() bool {
	return strings.Contains(e.Message, "non-nullable") &&
		(strings.Contains(e.Message, "Event.label") || e.step(len(e.Path)-1) == "label")
}

func (e queryError) forbidden() bool { return e.Type == "FORBIDDEN" || e.Type == "INSUFFICIENT_SCOPES" }

// harmless reports whether all that can be known is there despite the error: it hides a
// deleted label's event, or an account or a closer that the credential may not see.
func (e queryError) harmless() bool {
	return e.hidesEvent() || (e.withheld() && slices.ContainsFunc(e.Path, isOptional))
}

func (e queryError) withheld() bool { return e.forbidden() || e.Type == "NOT_FOUND" }

// isOptional reports whether a step of a path is a field that a target can do without.
func isOptional(step json.RawMessage) bool {
	return slices.Contains([]string{`"actor"`, `"author"`, `"mergedBy"`, `"closer"`}, string(step))
}

// refusesEvent reports whether the error withholds one item of a timeline.
func (e queryError) refusesEvent() bool {
	return e.forbidden() && e.step(len(e.Path)-3) == "timelineItems"
}

// overLimit reports whether the query as a whole has passed one of GitHub's limits.
func (e queryError) overLimit() bool { return strings.Contains(e.Type, "LIMIT") }

func (e queryError) tooHeavy() bool {
	return e.overLimit() || strings.Contains(e.Message, "went wrong") || strings.Contains(strings.ToLower(e.Message), "timeout")
}

// errNoSuchField is the kind of error for a query that this GitHub's schema does not allow.
var errNoSuchField = errors.New("no such field")

func (e queryError) asError() error {
	switch text := fmt.Sprintf("GitHub says %.200q", e.Message); {
	case e.forbidden():
		return timeline.Errorf(provider.ErrForbidden, "%s: %s", text, cmp.Or(specificRefusal(e.Message), "the token or App needs to read issues, pull requests and metadata"))
	case e.Type == "INVALID_CURSOR_ARGUMENTS" || strings.Contains(e.Message, "valid cursor"):
		return timeline.Errorf(provider.ErrCursor, "%s", text)
	case strings.Contains(e.Message, "doesn't exist on type"):
		return timeline.Errorf(errNoSuchField, "%s", text)
	case len(e.Path) > 0 || e.tooHeavy():
		return timeline.Errorf(provider.ErrTooHeavy, "%s", text)
	default:
		return errors.New(text)
	}
}

// errGap is a null where an object must be.
var errGap = timeline.Errorf(provider.ErrTooHeavy, "GitHub's reply has a gap in it")

// common is what every query asks for.
type common struct {
	RateLimit *struct{ Cost int }
	Identity  *struct {
		DatabaseID       int64
		HasIssuesEnabled bool
	} `graphql:"identity: repository(owner: $owner, name: $name)"`
}

func (c *common) head() *common { return c }

type reply interface{ head() *common }

// query runs a query on the repository, following it if it has been renamed, and returns
// the errors that concern only parts of the reply.
func (r *reader) query(ctx context.Context, shape any, into reply, vars variables) ([]queryError, error) {
	for relocated := false; ; relocated = true {
		owner, name, _ := strings.Cut(r.repo.FullName, "/")
		vars["owner"], vars["name"] = githubv4.String(owner), githubv4.String(name)
		errs, err := r.post(ctx, shape, into, vars)
		if err != nil {
			return nil, err
		}
		id := into.head().Identity
		if id != nil && (r.repo.ID == 0 || id.DatabaseID == r.repo.ID) {
			return errs, nil
		}
		if id == nil && len(errs) == 0 {
			return nil, errors.New("GitHub's reply is empty")
		}
		if id == nil && errs[0].Type != "NOT_FOUND" && !strings.HasPrefix(errs[0].Message, "Could not resolve to a Repository") {
			return nil, errs[0].asError()
		}
		if relocated {
			return nil, r.notFound()
		}
		if err := r.relocate(ctx); err != nil {
			return nil, err
		}
		reflect.ValueOf(into).Elem().SetZero() // nothing of another repository may remain
	}
}

// post has githubv4 write and send the query that shape describes. The reply is decoded
// here: githubv4 drops the headers and the errors' types, which we must act on.
func (r *reader) post(ctx context.Context, shape any, into reply, vars variables) (errs []queryError, err error) {
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		req.Header.Set("User-Agent", "labeltrail")
		if batch, ok := shape.(*batchQuery); ok {
			if req, err = batch.complete(req); err != nil {
				return nil, err
			}
		}
		if r.source.Host() != dotCom {
			if req, err = withoutArchiving(req); err != nil {
				return nil, err
			}
		}
		errs, err = r.exchange(req, into)
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
	})}
	if err := githubv4.NewEnterpriseClient(r.source.graphQL, client).Query(ctx, shape, vars); err != nil {
		return nil, err
	}
	return errs, err
}

// withoutArchiving takes out of a query the kinds of event that an Enterprise Server may not know.
func withoutArchiving(req *http.Request) (*http.Request, error) {
	return rewrite(req, ", ARCHIVED_EVENT, UNARCHIVED_EVENT", "")
}

func (r *reader) exchange(req *http.Request, into reply) ([]queryError, error) {
	resp, err := r.http.Do(req)
	if err != nil {
		return nil, transportError(err)
	}
	defer resp.Body.Close()
	body := bodyOf(resp)
	envelope := struct {
		Data    reply        `json:"data"`
		Errors  []queryError `json:"errors"`
		Message string       `json:"message"`
	}{Data: into}
	decodeErr := provider.Decode(body, &envelope)

	r.now = clockOf(resp.Header)
	if limit, ok := headerInt(resp.Header, "X-Ratelimit-Limit"); ok {
		r.usage.Left, _ = headerInt(resp.Header, "X-Ratelimit-Remaining")
		r.usage.Limit, r.usage.ResetIn = limit, untilReset(resp.Header)
	}
	if cost := into.head().RateLimit; cost != nil {
		r.usage.Points += cost.Cost
	}
	for _, e := range envelope.Errors {
		if err := rateLimit(resp.StatusCode, resp.Header, strings.TrimSpace(e.Type+" "+e.Message)); err != nil && len(e.Path) == 0 {
			return nil, err
		}
		envelope.Message = e.Message
	}
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return nil, fmt.Errorf("%s answered 404: check GITHUB_API_URL and GITHUB_GRAPHQL_URL", r.source.graphQL)
	case resp.StatusCode != http.StatusOK:
		return nil, httpError(resp.StatusCode, resp.Header, envelope.Message)
	case len(body) == 0:
		return nil, timeline.Errorf(provider.ErrTooHeavy, "GitHub's reply has no body")
	case decodeErr != nil:
		return nil, fmt.Errorf("GitHub's reply is not the JSON that was asked for: %.200s", decodeErr.Error())
	case len(envelope.Errors) == 0:
		return nil, rateLimit(resp.StatusCode, resp.Header, envelope.Message)
	}
	return envelope.Errors, nil
}
