package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// changeRepo applies a delivery about a repository. A rename counts only if it starts
// from the stored name, and either way a read settles it.
func (n *namesTx) changeRepo(ctx context.Context, r Repo, d timeline.Delivery) error {
	change := d.RepoChange
	if change.RenamedFrom != "" && r.FullName != d.Repo.FullName && strings.EqualFold(r.FullName, change.RenamedFrom) {
		if err := n.renameRepo(ctx, r, d.Repo.FullName, n.now); err != nil {
			return err
		}
	}
	var changes []observation
	changed := func(fact Fact, from, to string) {
		o := repoFact(r.ID, fact, facts.Webhook, n.now, to)
		o.Former, o.Actor = from, d.Sender
		changes = append(changes, o)
	}
	if change.FormerOwnerID != 0 && d.Repo.OwnerID != 0 {
		changed(factOwner, ownerValue(change.FormerOwnerID), ownerValue(d.Repo.OwnerID))
		if err := n.nameOwner(ctx, r.Host, timeline.Account{ID: d.Repo.OwnerID, Name: d.Repo.Owner()}, time.Time{}); err != nil {
			return err
		}
	}
	if change.FormerBranch != "" && d.Repo.DefaultBranch != "" {
		changed(factBranch, change.FormerBranch, d.Repo.DefaultBranch)
	}
	if err := observe(ctx, n.tx, changes...); err != nil {
		return err
	}
	if change.Deleted {
		if err := n.release(ctx, `id = $1`, r.ID); err != nil {
			return err
		}
	}
	b := &pgx.Batch{}
	if change.RenamedFrom != "" {
		b.Queue(`INSERT INTO lt_repo_names VALUES (lower($2), $1) ON CONFLICT DO NOTHING`, r.ID, change.RenamedFrom)
	}
	b.Queue(readSoon, []RepoID{r.ID})
	return n.tx.SendBatch(ctx, b).Close()
}

// renameRepo gives r a new name, true as of a time.
func (n *namesTx) renameRepo(ctx context.Context, r Repo, name string, asOf time.Time) error {
	if err := n.freeRepoName(ctx, name, r.ID); err != nil {
		return err
	}
	if err := n.lock(ctx, r.ID); err != nil {
		return err
	}
	b := &pgx.Batch{}
	b.Queue(`UPDATE lt_repos SET full_name = $2, named_at = greatest(named_at, $3), relabel_from = lt_target_id(id, 'issue', 0) WHERE id = $1`, r.ID, name, pg.OrNull(asOf))
	b.Queue(`INSERT INTO lt_repo_names VALUES (lower($2), $1) ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id`, r.ID, name)
	if !strings.EqualFold(r.FullName, name) {
		b.Queue(`DELETE FROM maintainers WHERE repo_full_name = lower($1)`, name)
		b.Queue(`UPDATE maintainers SET repo_full_name = lower($2) WHERE repo_full_name = lower($1)`, r.FullName, name)
	}
	return n.tx.SendBatch(ctx, b).Close()
}

// freeRepoName frees a name for another repository. Its holder must have been renamed or
// deleted without our knowing. Until a read tells more, it gets a name that no provider allows.
func (n *namesTx) freeRepoName(ctx context.Context, name string, taker RepoID) error {
	holder, found, err := findRepo(ctx, n.tx, `lower(r.full_name) = lower($1) AND r.id <> $2`, name, taker)
	if err != nil || !found {
		return err
	}
	placeholder := fmt.Sprintf("%.240s~%d", holder.FullName, holder.ID)
	if holder.RepoKey.ID == 0 && taker != 0 { // a mirror's rows of the taker, under its new name
		if err := n.mergeRepoAlias(ctx, holder, taker); err != nil {
			return err
		}
		return n.exec(ctx, `UPDATE lt_repos SET full_name = $2 WHERE id = $1`, holder.ID, placeholder)
	}
	if err := n.renameRepo(ctx, holder, placeholder, time.Time{}); err != nil {
		return err
	}
	return n.exec(ctx, readSoon, []RepoID{holder.ID})
}
