package notify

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

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"labeltrail/internal/console"
)

const (
	sendTimeout   = claimFor / 2
	maxRetryAfter = 24 * time.Hour
)

// receiver follows no redirect, which would turn the POST into a GET and pass for success.
var receiver = &http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// reply is how a post fared.
type reply struct {
	err        error  // nil if it was taken; it holds neither the URL nor the receiver's words
	reason     string // those words, to follow err
	retryAfter time.Duration
	gone       bool
}

func (n *Notifier) post(ctx context.Context, id string, body []byte) reply {
	resp, err := n.request(ctx, id, body)
	if err != nil {
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err
		}
		return reply{err: fmt.Errorf("post to NOTIFY_URL: %w", err)}
	}
	defer resp.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10)) // the status decides
	r := reply{retryAfter: retryAfter(resp.Header), gone: resp.StatusCode == http.StatusGone}
	if resp.StatusCode/100 != 2 {
		r.err = fmt.Errorf("NOTIFY_URL answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
		r.reason = quoteReason(string(said), n.URL)
	}
	return r
}

func (n *Notifier) request(ctx context.Context, id string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "labeltrail")
	req.Header.Set(standardwebhooks.HeaderWebhookID, id)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if n.Signer != nil {
		signature, err := n.Signer.Sign(id, now, body)
		if err != nil {
			return nil, err
		}
		req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	return receiver.Do(req)
}

// retryAfter reads seconds or a date.
func retryAfter(h http.Header) (wait time.Duration) {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = time.Until(date)
	}
	return min(max(wait, 0), maxRetryAfter)
}

// quoteReason quotes the start of a refusal. Many repeat the address, so its longer parts are left out.
func quoteReason(said, address string) string {
	unescaped, _ := url.PathUnescape(address)
	for part := range strings.FieldsFuncSeq(address+"/"+unescaped, func(r rune) bool { return strings.ContainsRune("/?&=:@#", r) }) {
		if len(part) >= 6 {
			said = strings.ReplaceAll(said, part, "…")
		}
	}
	if said = strings.Join(strings.Fields(said), " "); said == "" {
		return ""
	}
	return ", “" + shorten(console.Text(said), 200) + "”"
}
