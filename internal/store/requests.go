package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// RequestKind is something that evidence asks of the schedule, which alone decides when to read.
type RequestKind string

// The kinds of request.
const (
	NamesInDoubt   RequestKind = "names"   // evidence disagrees with a stored name
	TrackedAgain   RequestKind = "tracked" // a credential reaches it once more
	RolesChanged   RequestKind = "roles"
	MembersChanged RequestKind = "members" // its owner's, and with them the roles
	Emptied        RequestKind = "emptied" // what was read of it has been purged
)

// Request is a row of lt_requests.
type Request struct {
	Repo RepoID
	Kind RequestKind
	At   time.Time
}

// request is the statement that makes one about each of the repositories $1.
func request(kind RequestKind) string { return requestWhere(kind, `id = ANY($1::integer[])`) }

func requestWhere(kind RequestKind, repos string) string {
	return `INSERT INTO lt_requests (repo_id, kind) SELECT id, '` + string(kind) + `' FROM lt_repos WHERE ` + repos + ` ORDER BY id ON CONFLICT DO NOTHING`
}

// readSoon asks for a read of the repositories $1, whose stored names are in doubt.
var readSoon = request(NamesInDoubt)

// askForRoles asks for a listing wherever a delivery says that roles may have changed.
func (s *Store) askForRoles(ctx context.Context, host, owner string, change timeline.PeopleChange) error {
	kind := RolesChanged
	if change.Members {
		kind = MembersChanged
	}
	_, err := s.DB.Exec(ctx, requestWhere(kind, `host = $1 AND CASE WHEN $3::bigint = 0 THEN starts_with(lower(full_name), lower($2) || '/') ELSE provider_id = $3 END`),
		host, owner, change.RepoID)
	return err
}

// TakeRequests hands the waiting requests, if there are any, to the transaction that removes them.
func (s *Store) TakeRequests(ctx context.Context, fulfil func(pgx.Tx, []Request) error) error {
	if waiting, err := pg.One[bool](ctx, s.DB, `SELECT EXISTS (TABLE lt_requests)`); err != nil || !waiting {
		return err
	}
	return s.DB.Transact(ctx, func(tx pgx.Tx) error {
		requests, err := pg.List(ctx, tx, pgx.RowToStructByPos[Request], `
			DELETE FROM lt_requests WHERE (repo_id, kind) IN (SELECT repo_id, kind FROM lt_requests FOR UPDATE SKIP LOCKED) RETURNING repo_id, kind, at`)
		if err != nil {
			return err
		}
		return fulfil(tx, requests)
	})
}
