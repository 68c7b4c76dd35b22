package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

const (
	insertAccount = `INSERT INTO lt_accounts AS a (host, installation, fingerprint`
	onAccount     = ` ON CONFLICT (host, installation, fingerprint) DO UPDATE SET `
	isAccount     = ` WHERE (host, installation, fingerprint) = ($1, $2, $3)`
)

// CredentialName is the name by which people know a row of lt_accounts.
const CredentialName = `fingerprint || CASE WHEN installation > 0 THEN '/' || installation ELSE '' END`

func accountArgs(a provider.Account, more ...any) []any {
	return append([]any{a.Host, a.CredentialKey, a.Fingerprint}, more...)
}

// Budget is what a credential may still spend.
type Budget struct {
	Left, Limit int           // both zero if unknown, or renewed since
	ResetIn     time.Duration // until it is renewed
	Wait        time.Duration // that the provider asked for
}

// Budget returns a credential's budget.
func (s *Schedule) Budget(ctx context.Context, a provider.Account) (Budget, error) {
	found, err := pg.List(ctx, s.db, pgx.RowToStructByPos[Budget], `
		SELECT points_left * (reset_at > now())::integer, points_limit * (reset_at > now())::integer,
		       greatest(reset_at, now()) - now(), greatest(not_before, now()) - now()
		FROM lt_accounts`+isAccount, accountArgs(a)...)
	if len(found) == 0 {
		return Budget{}, err
	}
	return found[0], err
}

// NoteUsage stores what a provider said of a credential's limit. With limited set, the
// credential rests for as long as it says, or else by LimitBackoff.
func (s *Schedule) NoteUsage(ctx context.Context, a provider.Account, u provider.Usage, limited *provider.RateLimitError) error {
	b := &pgx.Batch{}
	b.Queue(insertAccount+`, used_at, strikes) VALUES ($1, $2, $3, now(), $4::boolean::integer)`+
		onAccount+`used_at = now(), strikes = (a.strikes + 1) * EXCLUDED.strikes`,
		accountArgs(a, limited != nil)...)
	if u.Limit > 0 {
		b.Queue(`UPDATE lt_accounts SET points_left = $4, points_limit = $5, reset_at = now() + $6::interval`+isAccount,
			accountArgs(a, u.Left, u.Limit, u.ResetIn)...)
	}
	if limited != nil {
		b.Queue(`
			UPDATE lt_accounts SET not_before = now() + CASE WHEN $4::interval > interval '0' THEN $4
				ELSE `+backoffAfter("$5", "strikes")+` END`+isAccount, accountArgs(a, limited.Wait, LimitBackoff.waits())...)
	}
	return s.db.SendBatch(ctx, b).Close()
}
