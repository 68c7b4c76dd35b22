package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/shurcooL/githubv4"

	"labeltrail/internal/timeline"
)

// batchQuery asks for any number of targets. Their fields are put into the request as text:
// githubv4 would need a type for each mix of issues and pull requests, and Go never frees one.
type batchQuery struct {
	common
	Repository struct {
		Fields fields `graphql:"FIELDS"`
	} `graphql:"repository(owner: $owner, name: $name)"`
}

// batchEnd is how githubv4 ends a batchQuery.
const batchEnd = "FIELDS}}"

// fields is part of a query, escaped for JSON.
type fields string

// newBatchQuery adds the targets' numbers to vars, and returns each one's alias. Issues
// come first, so there are few distinct queries.
func newBatchQuery(keys []timeline.TargetKey, ofIssue fields, vars variables) (*batchQuery, []string) {
	var parts []string
	var fragments string
	aliases := make([]string, len(keys))
	for _, kind := range []timeline.TargetType{timeline.Issue, timeline.PR} {
		field, typ, selection := "issue", "Issue", ofIssue
		if kind == timeline.PR {
			field, typ, selection = "pullRequest", "PullRequest", pullSelection()
		}
		before := len(parts)
		for i, key := range keys {
			if key.Type == kind {
				alias := "t" + strconv.Itoa(len(parts))
				aliases[i], vars[alias] = alias, githubv4.Int(key.Number)
				parts = append(parts, fmt.Sprintf("%s: %s(number: $%[1]s){...%[2]s}", alias, field))
			}
		}
		if len(parts) > before { // GitHub refuses a fragment that is not used
			fragments += fmt.Sprintf(" fragment %s on %s%s", field, typ, selection)
		}
	}
	q := &batchQuery{}
	q.Repository.Fields = fields(strings.Join(parts, ",") + "}}" + fragments)
	return q, aliases
}

// complete returns the request that githubv4 made of q, with the fields in it.
func (q *batchQuery) complete(req *http.Request) (*http.Request, error) {
	return rewrite(req, batchEnd, string(q.Repository.Fields))
}

// rewrite returns a request with a text in its body replaced, once.
func rewrite(req *http.Request, text, with string) (*http.Request, error) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	body = bytes.Replace(body, []byte(text), []byte(with), 1)
	whole, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err == nil {
		whole.Header = req.Header
	}
	return whole, err
}

var issueSelection, pullSelection = sync.OnceValue(selectionOf[issueNode]), sync.OnceValue(selectionOf[pullNode])

// selectionOf returns what githubv4 writes for a type. It tells that only to a transport.
func selectionOf[T any]() fields {
	var body []byte
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		body, _ = io.ReadAll(req.Body) // it is in memory
		return nil, http.ErrNotSupported
	})}
	_ = githubv4.NewClient(client).Query(context.Background(), new(T), nil)
	return fields(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(body)), `{"query":"`), `"}`))
}
