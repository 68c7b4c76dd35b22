package notify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

const (
	// postEvery is the pace that Slack allows.
	postEvery = time.Second
	// maxPause bounds the pause after failures, which doubles with each.
	maxPause = 5 * time.Minute
	// minBurst is how many waiting messages of one kind become one.
	minBurst    = 5
	giveUpAfter = 21 * 24 * time.Hour
)

// commit runs the statement that ends a claim. If the claim stood, and m has signs, it stores m.
func (n *Notifier) commit(ctx context.Context, repo store.RepoID, m message, endClaim func(pgx.Tx) (stood bool, err error)) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return n.Store.DB.Transact(ctx, func(tx pgx.Tx) error {
		stood, err := endClaim(tx)
		if err != nil || !stood || m.Total == 0 {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO lt_alert_messages (repo_id, body, kinds) VALUES ($1, $2, $3)`, repo, string(body), m.kinds())
		return err
	})
}

// outgoing is a row of lt_alert_messages.
type outgoing struct {
	id       string // its webhook-id
	message  message
	kinds    []query.SignKind
	attempts int
	repo     store.Repo
	failures int // the receiver's
}

func receiverKey(url string) []byte {
	hash := sha256.Sum256([]byte(url))
	return hash[:]
}

// sendNext posts the oldest message that is due, unless the receiver is to be left alone.
func (n *Notifier) sendNext(ctx context.Context) error {
	var out outgoing
	err := n.Store.DB.Transact(ctx, func(tx pgx.Tx) (err error) {
		out, err = n.claimTurn(ctx, tx)
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	body, err := n.body(out.repo.Repo, out.message)
	if err != nil {
		return err
	}
	// A server that is stopping still waits for the reply, or the message would be sent again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), claimFor)
	defer cancel()
	return n.endTurn(ctx, out, n.post(ctx, out.id, body))
}

// claimTurn takes a message and the receiver for one post, or returns pgx.ErrNoRows.
func (n *Notifier) claimTurn(ctx context.Context, tx pgx.Tx) (out outgoing, err error) {
	err = tx.QueryRow(ctx, `
		INSERT INTO lt_alert_receivers AS c (url_hash, next_post_at)
		SELECT $1, now() + $2::interval WHERE EXISTS (SELECT FROM lt_alert_messages WHERE due_at <= now())
		ON CONFLICT (url_hash) DO UPDATE SET next_post_at = excluded.next_post_at WHERE c.next_post_at <= now() AND NOT c.gone
		RETURNING failures`, receiverKey(n.URL), claimFor).Scan(&out.failures)
	if err != nil {
		return out, err
	}
	err = tx.QueryRow(ctx, `
		SELECT m.id::text, m.body::json, m.kinds, m.attempts + 1, `+store.RepoColumns+`
		FROM lt_alert_messages m JOIN lt_repos r ON r.id = m.repo_id
		WHERE m.due_at <= now() ORDER BY m.created_at LIMIT 1 FOR UPDATE OF m SKIP LOCKED`).
		Scan(append([]any{&out.id, &out.message, &out.kinds, &out.attempts}, out.repo.Fields()...)...)
	if err != nil {
		return out, err
	}
	if err := out.gatherBurst(ctx, tx); err != nil {
		return out, err
	}
	body, err := json.Marshal(out.message)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE lt_alert_messages SET body = $2, kinds = NULL, attempts = $3, due_at = now() + $4::interval WHERE id = $1`,
			out.id, string(body), out.attempts, claimFor)
	}
	return out, err
}

// gatherBurst moves into a message as many others of its kind as fit, if they make a burst.
func (out *outgoing) gatherBurst(ctx context.Context, tx pgx.Tx) error {
	type other struct {
		ID      string
		Message message
	}
	others, err := pg.List(ctx, tx, pgx.RowToStructByPos[other], `
		SELECT id::text, body::json FROM lt_alert_messages WHERE repo_id = $1 AND kinds = $2 AND id <> $3
		ORDER BY created_at LIMIT $4 FOR UPDATE SKIP LOCKED`, out.repo.ID, out.kinds, out.id, maxItems)
	if err != nil || 1+len(others) < minBurst {
		return err
	}
	var taken []string
	for _, o := range others {
		if out.message.Total+o.Message.Total <= maxItems {
			out.message.add(o.Message.Items...)
			taken = append(taken, o.ID)
		}
	}
	_, err = tx.Exec(ctx, `DELETE FROM lt_alert_messages WHERE id = ANY ($1::uuid[])`, taken)
	return err
}

// endTurn records how a post fared. Every failure pauses the receiver; the message waits longer,
// so that one which alone is refused holds up no other.
func (n *Notifier) endTurn(ctx context.Context, out outgoing, r reply) error {
	b := &pgx.Batch{}
	pause, failures := max(postEvery, r.retryAfter), 0
	if r.err == nil {
		b.Queue(`DELETE FROM lt_alert_messages WHERE id = $1`, out.id)
	} else {
		failures = out.failures + 1
		again := r.retryAfter
		if again == 0 {
			pause = min(postEvery<<min(out.failures, 16), maxPause)
			again = min(postEvery<<min(2*(out.attempts-1), 20), 24*time.Hour)
		}
		if r.gone {
			n.Log.Error("alerts have stopped, until NOTIFY_URL is changed", "error", r.err)
		} else {
			n.Log.Warn("an alert was not taken, and will be sent again", "webhook_id", out.id, "attempt", out.attempts, "error", r.err)
		}
		b.Queue(`UPDATE lt_alert_messages SET last_error = $2, due_at = now() + $3::interval WHERE id = $1`, out.id, r.err.Error()+r.reason, again)
	}
	b.Queue(`UPDATE lt_alert_receivers SET next_post_at = now() + $2::interval, failures = $3, gone = $4 WHERE url_hash = $1`, receiverKey(n.URL), pause, failures, r.gone)
	return n.Store.DB.SendBatch(ctx, b).Close()
}

func (n *Notifier) giveUpOld(ctx context.Context) error {
	tag, err := n.Store.DB.Exec(ctx, `DELETE FROM lt_alert_messages WHERE created_at < now() - $1::interval`, giveUpAfter)
	if tag.RowsAffected() > 0 {
		n.Log.Error("alerts were given up, since none of three weeks' tries was taken", "messages", tag.RowsAffected())
	}
	return err
}

// Backlog is the messages that are still to be sent.
type Backlog struct {
	Messages  int
	Oldest    time.Duration
	LastError string // with the receiver's own words; empty if none has been refused
	Stopped   bool   // the receiver has answered 410
}

// ReadBacklog returns the backlog of the receiver at a URL.
func ReadBacklog(ctx context.Context, db *pg.DB, url string) (b Backlog, err error) {
	err = db.QueryRow(ctx, `
		SELECT count(*), coalesce(now() - min(created_at), '0'),
		       coalesce((array_agg(last_error ORDER BY created_at DESC) FILTER (WHERE last_error IS NOT NULL))[1], ''),
		       EXISTS (SELECT FROM lt_alert_receivers WHERE url_hash = $1 AND gone)
		FROM lt_alert_messages`, receiverKey(url)).Scan(&b.Messages, &b.Oldest, &b.LastError, &b.Stopped)
	return b, err
}
