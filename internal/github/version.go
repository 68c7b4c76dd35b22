package github

import (
	"bytes"
	"net/http"
	"sync/atomic"
	"time"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
)

const (
	versionHeader  = "X-Github-Api-Version"
	presentVersion = "2026-03-10"
	formerVersion  = "2022-11-28" // all that an older Enterprise Server has
)

// restVersion chooses the version of the REST API for one server.
type restVersion struct {
	formerUntil atomic.Int64 // Unix time, after which the server may have been upgraded
}

// negotiate asks for the present version, and for the former where the server lacks that.
func (v *restVersion) negotiate(next http.RoundTripper) http.RoundTripper {
	send := func(req *http.Request, version string) (*http.Response, error) {
		req, err := cloneRequest(req)
		if err != nil {
			return nil, err
		}
		req.Header.Set(versionHeader, version)
		return next.RoundTrip(req)
	}
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Header.Get(versionHeader) == "" { // GraphQL has no versions
			return next.RoundTrip(req)
		}
		if time.Now().Unix() >= v.formerUntil.Load() {
			resp, err := send(req, presentVersion)
			if err != nil || resp.StatusCode != http.StatusBadRequest || !bytes.Contains(bytes.ToLower(bodyOf(resp)), []byte("version")) {
				return resp, err
			}
			v.formerUntil.Store(time.Now().Add(time.Hour).Unix())
		}
		return send(req, formerVersion)
	})
}

// judgeVersion goes by the reply to a route that is itself never gone. It finds nothing while no end is in sight.
func judgeVersion(resp *gogithub.Response) []provider.Finding {
	if statusOf(resp) == 0 {
		return nil
	}
	f := provider.Finding{Check: "API version", Fix: "upgrade labeltrail"}
	version := "version " + resp.Request.Header.Get(versionHeader) + " of its REST API"
	if resp.StatusCode == http.StatusGone {
		f.Status, f.Detail = provider.Broken, "GitHub has retired "+version
	} else if sunset, err := http.ParseTime(resp.Header.Get("Sunset")); err == nil {
		f.Status, f.Detail = provider.Warning, "GitHub retires "+version+" on "+sunset.Format(time.DateOnly)
	} else {
		return nil
	}
	return []provider.Finding{f}
}
