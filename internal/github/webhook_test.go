package github

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func headers(signature, contentType string) http.Header {
	return http.Header{signatureHeader: {signature}, eventHeader: {"issues"}, deliveryHeader: {"d1"}, "Content-Type": {contentType}}
}

func TestSignatures(t *testing.T) {
	body := []byte(labeled)
	for name, c := range map[string]struct {
		signature string
		ok        bool
	}{
		"the secret":       {fakegithub.Sign("new", body), true},
		"the previous one": {fakegithub.Sign("old", body), true},
		"another":          {fakegithub.Sign("other", body), false},
		"an empty secret":  {fakegithub.Sign("", body), false},
		"of another body":  {fakegithub.Sign("new", body[1:]), false},
		"SHA-1":            {"sha1=" + strings.Repeat("0", 40), false},
		"none":             {"", false},
	} {
		d, err := NewWebhook("github.com", "new", "old", "").Parse(headers(c.signature, "application/json"), body)
		if c.ok && (err != nil || d.ID != "d1") || !c.ok && (!errors.Is(err, provider.ErrSignature) || d.HasEffect()) {
			t.Errorf("%s: got %s, %v", name, meaning(d), err)
		}
	}
}

func FuzzBody(f *testing.F) {
	const want = "acme/widgets issue 7 open labeled 3=bug by 5=ann at 03:04:05"
	parse := func(contentType, body string) (timeline.Delivery, error) {
		return NewWebhook("github.com", "s").Parse(headers(fakegithub.Sign("s", []byte(body)), contentType), []byte(body))
	}
	for _, c := range [][2]string{
		{"application/json", "\uFEFF" + labeled + "\r\n"},
		{formType + "; charset=utf-8", "payload=" + url.QueryEscape(labeled)},
		{formType, labeled},
	} {
		if d, err := parse(c[0], c[1]); err != nil || meaning(d) != want {
			f.Errorf("%s: got %s, %v", c[0], meaning(d), err)
		}
		f.Add(c[0], c[1])
	}
	f.Add(formType, "payload=%zz")
	f.Add("application/json", "null")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		if d, err := parse(contentType, body); err != nil && (!errors.Is(err, timeline.ErrInvalid) || d.HasEffect()) {
			t.Errorf("a signed body gave %s, %v", meaning(d), err)
		}
	})
}

func TestEndpoints(t *testing.T) {
	const dotCom, enterprise = "github.com https://api.github.com/ https://api.github.com/graphql", "git.example https://git.example/api/v3/ https://git.example/api/graphql"
	for api, want := range map[string]string{
		"":                                dotCom,
		"https://GitHub.com/":             dotCom,
		"git.example":                     enterprise,
		"https://git.example/api/v3/":     enterprise,
		"https://api.acme.ghe.com":        "acme.ghe.com https://api.acme.ghe.com/ https://api.acme.ghe.com/graphql",
		"http://127.0.0.1:81":             "github.com http://127.0.0.1:81/ http://127.0.0.1:81/graphql",
		"https://ann:hunter2@git.example": "",
		"ftp://git.example":               "",
	} {
		e, err := NewEndpoints(api, "")
		if want == "" {
			if !errors.Is(err, timeline.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v", api, err)
			}
		} else if err != nil || e.Host+" "+e.rest.String()+" "+e.graphQL != want {
			t.Errorf("%s: got %+v, %v, want %s", api, e, err, want)
		}
	}
}
