package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Check is one thing that was looked at.
type Check struct {
	Subject string          `json:"subject"` // settings, database, webhooks, Valkey, a host or a repository
	Name    string          `json:"check"`
	Status  provider.Status `json:"status"`
	Detail  string          `json:"detail"`
	Fix     string          `json:"fix,omitempty"`

	passing bool // it is a rate limit
}

// Broken reports whether the check found something that does not work.
func (c Check) Broken() bool { return c.Status == provider.Broken }

// Failed reports whether the check found something to mend.
func (c Check) Failed() bool { return c.Broken() || c.Status == provider.Warning }

// section gathers the checks of one subject.
type section struct {
	subject string
	checks  []Check
}

func (s *section) add(name string, status provider.Status, detail, fix string) {
	s.checks = append(s.checks, Check{Subject: s.subject, Name: name, Status: status, Detail: detail, Fix: fix})
}

func (s *section) last() *Check { return &s.checks[len(s.checks)-1] }

func (s *section) rateLimited(name, detail, fix string) {
	s.add(name, provider.Warning, detail, fix)
	s.last().passing = true
}

func (s *section) pass(name, detail string) { s.add(name, provider.OK, detail, "") }
func (s *section) skip(name, why string)    { s.add(name, provider.Skipped, why, "") }

// problem adds a message in this project's form, "cause: fix".
func (s *section) problem(name string, status provider.Status, message string) {
	if i := strings.LastIndex(message, ": "); i >= 0 {
		s.add(name, status, message[:i], message[i+2:])
	} else {
		s.add(name, status, message, "")
	}
}

// providerFailed adds a request's failure, with the fix for its kind.
func (s *section) providerFailed(name string, err error) {
	limit, limited := errors.AsType[*provider.RateLimitError](err)
	switch {
	case limited:
		fix := "wait a minute"
		if limit.Wait > 0 {
			fix = "wait " + span(limit.Wait)
		}
		s.rateLimited(name, err.Error(), fix+", and run this again; reads go on by themselves")
	case errors.Is(err, provider.ErrCredentials):
		s.add(name, provider.Broken, err.Error(), "make a new token or key, and set it for every replica")
	case errors.Is(err, provider.ErrForbidden), errors.Is(err, timeline.ErrNotFound):
		s.problem(name, provider.Broken, err.Error())
	case errors.Is(err, context.DeadlineExceeded):
		s.add(name, provider.Broken, "no answer within "+span(checkTimeout), unreachableFix)
	default:
		s.add(name, provider.Broken, err.Error(), unreachableFix)
	}
}

const unreachableFix = "run this again; if it lasts, check the provider's status, GITHUB_API_URL or GITLAB_URL, and any proxy"

// maxSkew is how far clocks may differ before a read is wrongly taken to cover a delivery.
const maxSkew = time.Minute

// clock compares another clock with ours. ahead is how far that one is ahead.
func (s *section) clock(ahead time.Duration) {
	if ahead.Abs() <= maxSkew {
		s.pass("clock", "agrees with this machine's")
		return
	}
	direction := " ahead of"
	if ahead < 0 {
		direction = " behind"
	}
	s.add("clock", provider.Warning, "it is "+span(ahead.Abs())+direction+" this machine's", "set the clocks by NTP: an App's sign-in, signed webhooks and the pairing of events go by them")
}

// span writes a duration roughly.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%d days", d.Round(day)/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d h", d.Round(time.Hour)/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d min", d.Round(time.Minute)/time.Minute)
	}
	return fmt.Sprintf("%d s", d.Round(time.Second)/time.Second)
}
