package erase

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// rewriteAlerts masks the unsent alerts. It first ends the claims of the replicas that are making
// one, so that none which was read earlier can be stored later.
func rewriteAlerts(ctx context.Context, tx pgx.Tx) error {
	erased, err := store.ReadErased(ctx, tx)
	if err != nil {
		return err
	}
	if err := store.BreakAlertClaims(ctx, tx); err != nil {
		return err
	}
	type alert struct {
		ID, Host string
		Body     []byte
	}
	alerts, err := pg.List(ctx, tx, pgx.RowToStructByPos[alert], `
		SELECT m.id::text, r.host, m.body FROM lt_alert_messages m JOIN lt_repos r ON r.id = m.repo_id FOR UPDATE OF m`)
	if err != nil {
		return err
	}
	b := &pgx.Batch{}
	for _, a := range alerts {
		var body any
		decoder := json.NewDecoder(bytes.NewReader(a.Body))
		if decoder.UseNumber(); decoder.Decode(&body) != nil || !maskJSON(erased, a.Host, body) {
			continue
		}
		masked, err := json.Marshal(body)
		if err != nil {
			return err
		}
		// The receiver's reason may quote the text.
		b.Queue(`UPDATE lt_alert_messages SET body = $2, last_error = split_part(last_error, ',', 1) WHERE id = $1`, a.ID, string(masked))
	}
	return tx.SendBatch(ctx, b).Close()
}

// maskJSON goes by the names of fields, as findPlaces does by those of columns.
func maskJSON(erased store.Erased, host string, value any) (changed bool) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			changed = maskJSON(erased, host, item) || changed
		}
	case map[string]any:
		for name, field := range v {
			changed = maskJSON(erased, host, field) || changed
			role, isLogin := strings.CutSuffix(name, "login")
			login, _ := field.(string)
			id, _ := v[role+"github_id"].(string)
			account := store.ActorOf(id, login)
			if !isLogin || erased.Find(host, account) == 0 {
				continue
			}
			masked := erased.Mask(host, account)
			if changed = true; login != "" {
				v[name] = masked.Login
			}
			if id != "" {
				v[role+"github_id"] = strconv.FormatInt(masked.ID, 10)
			}
		}
	}
	return changed
}
