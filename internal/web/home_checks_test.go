package web

import (
	"context"
	"testing"

	"labeltrail/internal/doctor"
	"labeltrail/internal/provider"
)

func TestHomeShowsFailedChecksOnlyToThoseSignedIn(t *testing.T) {
	r := newRig(t)
	r.config.Access.PublicRead = true
	r.config.FailedChecks = func(context.Context) []doctor.Check {
		return []doctor.Check{{Subject: "github.com", Name: "credential", Status: provider.Broken, Detail: "it is <refused>", Fix: "make another"}}
	}
	const want = "Broken: github.com, credential. It is <refused>. Fix: make another."
	r.get("/").see(".notice", want).seePart(`a[href^="https://github.com/settings/apps/new?"]`, "filled in")
	r.read()
	r.get("/").see("main > .notice", want)
	r.visit("/").see("main > .notice", "")
}
