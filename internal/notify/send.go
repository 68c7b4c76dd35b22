package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"labeltrail/internal/jobs"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

const (
	// queue is worked only by the replicas that have NOTIFY_URL.
	queue       = jobs.Queue + "_alerts"
	sendTimeout = 15 * time.Second
	// maxAttempts, with River's waits of 1 s, 16 s, 81 s and so on, last about three weeks.
	maxAttempts = 25
)

// sendArgs is a job: post one row of lt_alert_messages. The body stays there, where a purge finds it.
type sendArgs struct{ Message string }

func (sendArgs) Kind() string { return "labeltrail_alert" }

// Register adds the sending of messages to a runner. Every replica calls it, since the
// leader discards a stuck job of a kind that it does not know.
func (n *Notifier) Register(runner *jobs.Runner) {
	jobs.Handle(runner, 2*sendTimeout, n.send)
	if n.URL != "" {
		runner.WorkQueue(queue, 1)
	}
}

// commit runs the statement that ends a claim. If the claim stood, and m has signs, it stores m with its job.
func (n *Notifier) commit(ctx context.Context, client *jobs.Client, repo store.RepoID, m message, endClaim string, args ...any) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return n.Store.DB.Transact(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, endClaim, args...)
		if err != nil || tag.RowsAffected() == 0 || m.Total == 0 {
			return err
		}
		id, err := pg.One[string](ctx, tx, `INSERT INTO lt_alert_messages (repo_id, body) VALUES ($1, $2) RETURNING id::text`, repo, string(body))
		if err == nil {
			_, err = client.InsertTx(ctx, tx, sendArgs{id}, &river.InsertOpts{Queue: queue, MaxAttempts: maxAttempts})
		}
		return err
	})
}

func (n *Notifier) send(ctx context.Context, job *river.Job[sendArgs]) error {
	id := job.Args.Message
	body, err := pg.One[string](ctx, n.Store.DB, `SELECT body FROM lt_alert_messages WHERE id = $1`, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil // sent already, or purged
	} else if err != nil {
		return err
	}
	// A server that is stopping still waits for the reply, or the message would be sent again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*sendTimeout)
	defer cancel()
	wait, refusal := n.post(ctx, id, body)
	if givingUp := refusal != nil && wait == 0 && job.Attempt >= job.MaxAttempts; refusal == nil || givingUp {
		if givingUp {
			n.Log.Error("an alert was given up", "webhook_id", id, "error", refusal)
		}
		_, err := n.Store.DB.Exec(ctx, `DELETE FROM lt_alert_messages WHERE id = $1`, id)
		return err
	}
	n.Log.Warn("an alert was not taken, and will be sent again", "webhook_id", id, "attempt", job.Attempt, "error", refusal)
	if _, err := n.Store.DB.Exec(ctx, `UPDATE lt_alert_messages SET last_error = $2 WHERE id = $1`, id, refusal.Error()); err != nil {
		return err
	}
	if wait > 0 {
		return river.JobSnooze(wait) // which uses up no attempt
	}
	return refusal
}

// receiver follows no redirect, which would turn the POST into a GET and pass for success.
var receiver = &http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// post also returns the wait that a 429 asked for. Its errors hold neither the URL nor the reply's body.
func (n *Notifier) post(ctx context.Context, id, body string) (wait time.Duration, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL, strings.NewReader(body))
	if err != nil {
		return 0, withoutURL(err)
	}
	now := time.Now()
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "labeltrail")
	req.Header.Set(standardwebhooks.HeaderWebhookID, id)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if n.Signer != nil {
		signature, err := n.Signer.Sign(id, now, []byte(body))
		if err != nil {
			return 0, err
		}
		req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	resp, err := receiver.Do(req)
	if err != nil {
		return 0, withoutURL(err)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection can be used again
	if resp.StatusCode/100 == 2 {
		return 0, nil
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32); err == nil && resp.StatusCode == http.StatusTooManyRequests {
		wait = min(time.Duration(seconds)*time.Second, time.Hour)
	}
	return wait, fmt.Errorf("NOTIFY_URL answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return fmt.Errorf("post to NOTIFY_URL: %w", err)
}

// Backlog is the messages that have been tried and not taken.
type Backlog struct {
	Messages  int
	Oldest    time.Duration
	LastError string
}

// ReadBacklog returns the backlog.
func ReadBacklog(ctx context.Context, db *pg.DB) (b Backlog, err error) {
	err = db.QueryRow(ctx, `
		SELECT count(*), coalesce(now() - min(created_at), '0'), coalesce((array_agg(last_error ORDER BY created_at DESC))[1], '')
		FROM lt_alert_messages WHERE last_error IS NOT NULL`).Scan(&b.Messages, &b.Oldest, &b.LastError)
	return b, err
}
