package gitlab

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	// maxSkew is how far a signed delivery's timestamp may lie from our clock.
	maxSkew = 5 * time.Minute
	// maxID is the longest delivery id that is stored as it came.
	maxID = 200
)

type webhook struct {
	host         string
	secretHashes [][]byte // nil if no secret token is set
	signingKey   []byte   // nil if no signing token is set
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
		encoded, prefixed := strings.CutPrefix(signingToken, "whsec_")
		key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if !prefixed || err != nil || len(key) == 0 {
			return nil, timeline.Errorf(timeline.ErrInvalid,
				"GITLAB_SIGNING_TOKEN must be whsec_ and base64, as GitLab shows it; a secret token goes in GITLAB_WEBHOOK_SECRET")
		}
		w.signingKey = key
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
	case w.secretHashes == nil && w.signingKey == nil:
		return refuse("GitLab webhooks are off: set GITLAB_WEBHOOK_SECRET or GITLAB_SIGNING_TOKEN")
	case w.secretHashes != nil && !slices.ContainsFunc(w.secretHashes, func(want []byte) bool { return hmac.Equal(want, given) }):
		return refuse("X-Gitlab-Token is missing or wrong: the webhook's secret token must equal GITLAB_WEBHOOK_SECRET")
	case w.signingKey == nil:
		return nil
	case h.Get("Webhook-Signature") == "" || h.Get("Webhook-Id") == "":
		return refuse("webhook-signature or webhook-id is missing: give the webhook the signing token in GITLAB_SIGNING_TOKEN (GitLab 19.0 or later)")
	}
	sent, err := strconv.ParseInt(h.Get("Webhook-Timestamp"), 10, 40)
	if err != nil || time.Since(time.Unix(sent, 0)).Abs() > maxSkew {
		return refuse("webhook-timestamp is missing or more than 5 minutes off: check both clocks")
	}
	return nil
}

func (w *webhook) Parse(h http.Header, body []byte) (timeline.Delivery, error) {
	if err := w.Screen(h); err != nil {
		return timeline.Delivery{}, err
	}
	if w.signingKey != nil && !w.signed(h, body) {
		return timeline.Delivery{}, refuse("webhook-signature is wrong: the webhook's signing token must equal GITLAB_SIGNING_TOKEN")
	}
	d, err := parsePayload(w.host, h.Get("X-Gitlab-Event"), body)
	d.ID, d.Platform = deliveryID(h, body), timeline.GitLab
	return d, err
}

// signed tries each of the signatures, of which there are several while a key is replaced.
func (w *webhook) signed(h http.Header, body []byte) bool {
	mac := hmac.New(sha256.New, w.signingKey)
	mac.Write([]byte(h.Get("Webhook-Id") + "." + h.Get("Webhook-Timestamp") + "."))
	mac.Write(body)
	want := []byte("v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	for signature := range strings.FieldsSeq(h.Get("Webhook-Signature")) {
		if hmac.Equal([]byte(signature), want) {
			return true
		}
	}
	return false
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
