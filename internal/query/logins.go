package query

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// accounts is the accounts that a person named, by login or as id:123.
type accounts struct {
	typed []string
	ids   values
}

// include is the condition that the account in two columns is one of them. Its login
// decides only where it has no id: logins change hands, and a bot may have two.
func (a accounts) include(w *where, id, login string) string {
	return `CASE WHEN ` + id + ` IS NULL THEN lt_is_one_of(NULL, ` + login + `, ` + w.arg(append([]string{}, a.typed...)) + `) ELSE ` + a.ids.hold(w, id) + ` END`
}

func (a accounts) includeActor(w *where) string {
	return a.include(w, `h.actor_github_id`, `h.actor_login`)
}

// holder is the account that was last seen with a login on a host.
type holder struct {
	Host, Login string
	ID          *string // null if only a mirror's rows, with no id, have the login
}

// lastHolders reads every place that pairs a login with an id, each with the time at which
// that was so. A read gives the logins of its own day, however old the actions are.
const lastHolders = `
	SELECT DISTINCT ON (1, 2) s.host, lower(seen.login COLLATE "C"), seen.id
	FROM unnest(@hosts::text[], @names::text[], @firsts::bigint[], @lasts::bigint[]) s (host, name, first, last)
	CROSS JOIN LATERAL (
		SELECT target_id, actor_login, actor_id::text, (SELECT read_began_at FROM lt_targets WHERE id = target_id) FROM lt_events` + byActor + `
		UNION ALL
		SELECT target_id, actor_login, actor_id::text, at FROM lt_sightings` + byActor + `
		UNION ALL
		SELECT target_id, actor_login, actor_github_id, at FROM lt_imports` + byActor + `
		UNION ALL
		SELECT id, author_login, author_id::text, greatest(read_began_at, updated_at) FROM lt_targets
		WHERE id BETWEEN s.first AND s.last AND lower(author_login COLLATE "C") = ANY (@logins)
		UNION ALL
		SELECT NULL, actor_login, actor_github_id, last_seen_at FROM label_actor_roles WHERE repo_full_name = s.name AND NOT @public AND ` + isWanted + `
		UNION ALL
		SELECT CASE WHEN @public THEN ` + targetID + ` END, actor_login, actor_github_id, "timestamp" FROM label_events h
		WHERE target_id IS NULL AND repo_full_name = s.name AND ` + isWanted + `
	) seen (target_id, login, id, at)
	WHERE NOT (@public AND EXISTS (SELECT FROM lt_targets t WHERE t.id = seen.target_id AND ` + withheld + `))
	ORDER BY 1, 2, seen.id IS NULL, seen.at DESC NULLS LAST, seen.id DESC`

const (
	isWanted = `lower(actor_login COLLATE "C") = ANY (@logins)`
	byActor  = ` WHERE target_id BETWEEN s.first AND s.last AND ` + isWanted
)

// unknownIDs finds the ids that no action, target or role in the scope has.
const unknownIDs = `
	SELECT wanted FROM unnest(@ids::text[]) wanted WHERE NOT EXISTS (
		SELECT FROM unnest(@names::text[], @firsts::bigint[], @lasts::bigint[]) s (name, first, last)
		CROSS JOIN LATERAL (
			SELECT NULL::bigint FROM label_actor_roles WHERE repo_full_name = s.name AND NOT @public AND actor_github_id = wanted
			UNION ALL
			SELECT id FROM lt_targets WHERE id BETWEEN s.first AND s.last AND author_id = wanted::bigint
			UNION ALL
			SELECT target_id FROM label_events WHERE repo_full_name = s.name AND actor_github_id = wanted
		) seen (target_id)
		WHERE NOT (@public AND EXISTS (SELECT FROM lt_targets t WHERE t.id = seen.target_id AND ` + withheld + `)))`

var accountID = regexp.MustCompile(`^\d{1,18}$`)

func (q *question) warnUnknownAccount(name string) {
	q.warnUnknown(UnknownName{Typed: name, Problem: fmt.Sprintf("no account named %q is known in %s", name, cmp.Or(q.scope.Name(), "any repository"))})
}

// spellings returns the logins that a typed one may be: "x" also names the bot x[bot].
func spellings(typed string) []string {
	logins := []string{strings.ToLower(typed), strings.ToLower(typed) + timeline.BotSuffix}
	if logins[0] == "copilot" { // so GitHub's pages and webhooks call it, but not its timelines
		logins = append(logins, "copilot-swe-agent"+timeline.BotSuffix)
	}
	return logins
}

// findAccounts looks up the filter's logins. For one target too it asks the whole repository,
// so that a login means one account there.
func (q *question) findAccounts(ctx context.Context) (err error) {
	var logins, ids []string
	for _, name := range q.accountNames() {
		if id, isID := typedID(name); isID {
			ids = append(ids, id)
		} else {
			logins = append(append(logins, spellings(name)...), withoutBotSuffix(name))
		}
	}
	args := pgx.NamedArgs{
		"logins": logins, "ids": ids, "public": q.scope.PublicOnly, "names": namesOf(q.repos),
		"hosts": slicex.Map(q.repos, func(r *store.Repo) string { return r.Host }),
	}
	args["firsts"], args["lasts"] = q.targetRanges()
	if len(ids) > 0 {
		unknown, err := pg.List(ctx, q.tx, pgx.RowTo[string], unknownIDs, args)
		if err != nil {
			return err
		}
		for _, name := range q.accountNames() {
			if id, isID := typedID(name); isID && slices.Contains(unknown, id) {
				q.warnUnknownAccount(name)
			}
		}
	}
	var holders []holder
	if len(logins) > 0 {
		if holders, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[holder], lastHolders, args); err != nil {
			return err
		}
	}
	q.actors, q.authors, q.trusted = q.accountsNamed(q.Actors, holders), q.accountsNamed(q.Authors, holders), q.accountsNamed(q.Trusted, holders)
	q.notAuthors = q.accountsNamed(q.NotAuthors, holders)
	return nil
}

// targetRanges returns the least and greatest target id of each repository.
func (q *question) targetRanges() (firsts, lasts []store.TargetID) {
	for _, repo := range q.repos {
		first, last := store.TargetRange(repo.ID)
		firsts, lasts = append(firsts, first), append(lasts, last)
	}
	return firsts, lasts
}

func typedID(name string) (id string, ok bool) {
	return strings.CutPrefix(strings.ToLower(name), "id:")
}

func withoutBotSuffix(login string) string {
	return strings.TrimSuffix(strings.ToLower(login), timeline.BotSuffix)
}

func (q *question) accountsNamed(typed []string, holders []holder) accounts {
	found := accounts{typed: typed}
	for _, name := range typed {
		if id, ok := typedID(name); ok {
			found.ids.everywhere = append(found.ids.everywhere, id)
			continue
		}
		known := false
		for _, h := range holders {
			if h.ID == nil { // a mirror drops a bot's suffix along with its id
				known = known || withoutBotSuffix(h.Login) == withoutBotSuffix(name)
			} else if slices.Contains(spellings(name), h.Login) {
				known = true
				for _, repo := range q.repos {
					if repo.Host == h.Host {
						found.ids.add(q, repo.FullName, *h.ID)
					}
				}
			}
		}
		if !known {
			q.warnUnknownAccount(name)
		}
	}
	return found
}
