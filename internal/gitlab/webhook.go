package gitlab

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// maxID is the longest delivery id that is stored as it came.
const maxID = 200

type webhook struct {
	host         string
	secretHashes [][]byte                  // nil if no secret token is set
	signer       *standardwebhooks.Webhook // nil if no signing token is set
}

// NewWebhook returns the checker of one instance's deliveries; host is from Host. It
// requires the signing token if that is given, and one of the secret tokens if any is. With
// neither it refuses everything.
func NewWebhook(host, signingToken string, secrets ...string) (provider.Webhook, error) {
	w := &webhook{host: host}
	for _, secret := range secrets {
		// GitLab drops line breaks from the secret, and HTTP the spaces around it.
		if secret = strings.TrimSpace(strings.NewReplacer("\r", "", "\n", "").Replace(secret)); secret != "" {
			w.secretHashes = append(w.secretHashes, digest([]byte(secret)))
		}
	}
	if signingToken = strings.TrimSpace(signingToken); signingToken != "" {
		// Copying by a double click loses the padding.
		encoded, prefixed := strings.CutPrefix(signingToken, "whsec_")
		var err error
		if w.signer, err = standardwebhooks.NewWebhook(encoded + strings.Repeat("=", (4-len(encoded)%4)%4)); err != nil || !prefixed {
			return nil, timeline.Errorf(timeline.ErrInvalid,
				"GITLAB_SIGNING_TOKEN must be whsec_ and base64, as GitLab shows it; a secret token goes in GITLAB_WEBHOOK_SECRET")
		}
	}
	return w, nil
}

func digest(b []byte) []byte {
	sum := sha256.Sum256(b)
	return sum[:]
}

func (*webhook) Platform() timeline.Platform { return timeline.GitLab }

// RefusalStatus is a success, since GitLab turns off a hook that keeps failing.
func (*webhook) RefusalStatus() int { return http.StatusAccepted }

func refuse(why string) error { return timeline.Errorf(provider.ErrSignature, "%s", why) }

func (w *webhook) Screen(h http.Header) error {
	given := digest([]byte(h.Get("X-Gitlab-Token")))
	switch {
	case w.secretHashes == nil && w.signer == nil:
		return refuse("GitLab webhooks are off: set GITLAB_WEBHOOK_SECRET or GITLAB_SIGNING_TOKEN")
	case w.secretHashes != nil && !slices.ContainsFunc(w.secretHashes, func(want []byte) bool { return hmac.Equal(want, given) }):
		return refuse("X-Gitlab-Token is missing or wrong: the webhook's secret token must equal GITLAB_WEBHOOK_SECRET")
	case w.signer != nil && (h.Get(standardwebhooks.HeaderWebhookSignature) == "" || h.Get(standardwebhooks.HeaderWebhookID) == ""):
		return refuse("webhook-signature or webhook-id is missing: give the webhook the signing token in GITLAB_SIGNING_TOKEN (GitLab 19.0 or later)")
	}
	return nil
}

func (w *webhook) Parse(h http.Header, body []byte) (timeline.Delivery, error) {
	if err := w.Screen(h); err != nil {
		return timeline.Delivery{}, err
	}
	if w.signer != nil {
		switch err := w.signer.Verify(body, h); {
		case errors.Is(err, standardwebhooks.ErrNoMatchingSignature):
			return timeline.Delivery{}, refuse("webhook-signature is wrong: the webhook's signing token must equal GITLAB_SIGNING_TOKEN")
		case err != nil:
			return timeline.Delivery{}, refuse("webhook-timestamp is missing or more than 5 minutes off: check both clocks")
		}
	}
	d, err := parsePayload(w.host, h.Get("X-Gitlab-Event"), body)
	d.ID, d.Platform = deliveryID(h, body), timeline.GitLab
	return d, err
}

// deliveryID is what stays the same on a resend. Before GitLab 17.4 only the body does.
func deliveryID(h http.Header, body []byte) string {
	id := cmp.Or(h.Get("Webhook-Id"), h.Get("Idempotency-Key"))
	switch {
	case id == "":
		return "body-" + hex.EncodeToString(digest(body))
	case len(id) > maxID || strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' }):
		return "key-" + hex.EncodeToString(digest([]byte(id)))
	}
	return id
}
