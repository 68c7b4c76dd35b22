package github

import (
	"bytes"
	"mime"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	signatureHeader = "X-Hub-Signature-256"
	eventHeader     = "X-Github-Event"
	deliveryHeader  = "X-Github-Delivery"
	formType        = "application/x-www-form-urlencoded"
)

// Webhook takes GitHub's deliveries.
type Webhook struct {
	host    string
	secrets [][]byte
}

// NewWebhook accepts deliveries signed with any of the secrets. An empty one signs nothing.
func NewWebhook(host string, secrets ...string) *Webhook {
	w := &Webhook{host: host}
	for _, secret := range secrets {
		if secret != "" {
			w.secrets = append(w.secrets, []byte(secret))
		}
	}
	return w
}

// Platform implements provider.Webhook.
func (*Webhook) Platform() timeline.Platform { return timeline.GitHub }

// RefusalStatus is a failure, so that GitHub lists the delivery as one to make again.
func (*Webhook) RefusalStatus() int { return http.StatusForbidden }

// Screen implements provider.Webhook.
func (*Webhook) Screen(header http.Header) error {
	// go-github would also accept SHA-1 in this header.
	if signature := header.Get(signatureHeader); !strings.HasPrefix(signature, "sha256=") || len(signature) != len("sha256=")+64 {
		return timeline.Errorf(provider.ErrSignature, "%s is missing or is not sha256=<64 hex digits>: give the hook the secret in GITHUB_WEBHOOK_SECRET", signatureHeader)
	}
	return nil
}

// Parse implements provider.Webhook.
func (w *Webhook) Parse(header http.Header, body []byte) (timeline.Delivery, error) {
	if err := w.authenticate(header, body); err != nil {
		return timeline.Delivery{}, err
	}
	for _, name := range []string{eventHeader, deliveryHeader} {
		if header.Get(name) == "" {
			return timeline.Delivery{}, timeline.Errorf(timeline.ErrInvalid, "the header %s is missing: check that no proxy drops it", name)
		}
	}
	body, err := unwrap(header.Get("Content-Type"), body)
	if err != nil {
		return timeline.Delivery{}, err
	}
	d, err := decode(w.host, header.Get(eventHeader), body)
	d.ID, d.Platform = header.Get(deliveryHeader), timeline.GitHub
	return d, err
}

func (w *Webhook) authenticate(header http.Header, body []byte) error {
	if err := w.Screen(header); err != nil {
		return err
	}
	for _, secret := range w.secrets {
		if gogithub.ValidateSignature(header.Get(signatureHeader), body, secret) == nil {
			return nil
		}
	}
	return timeline.Errorf(provider.ErrSignature, "the signature does not match: the hook's secret must equal GITHUB_WEBHOOK_SECRET, and no proxy may alter the body")
}

// unwrap returns the JSON in a body. JSON sent as a form, as curl does unless told
// otherwise, is taken as it is.
func unwrap(contentType string, body []byte) ([]byte, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if bytes.HasPrefix(body, []byte("{")) {
		return body, nil
	}
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType == formType {
		form, err := url.ParseQuery(string(body))
		if payload := strings.TrimSpace(form.Get("payload")); err == nil && strings.HasPrefix(payload, "{") {
			return []byte(payload), nil
		}
	}
	return nil, timeline.Errorf(timeline.ErrInvalid, "the body must be a JSON object, or with Content-Type %s a form that has one in the field payload", formType)
}
