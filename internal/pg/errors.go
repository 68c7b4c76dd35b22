package pg

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Unavailable reports whether err means that the database cannot be reached just now,
// as opposed to it having refused something.
func Unavailable(err error) bool {
	var connect *pgconn.ConnectError
	var network net.Error
	code := sqlState(err)
	return errors.As(err, &connect) || errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) || pgconn.SafeToRetry(err) ||
		strings.HasPrefix(code, "08") || strings.HasPrefix(code, "53") || strings.HasPrefix(code, "57")
}

// Contended reports whether err came of waiting for a lock, so that trying again can succeed.
func Contended(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	// A mirror can insert a natural key just as one of its rows is about to take it.
	return ok && (pgErr.Code == "40P01" || pgErr.Code == "55P03" || pgErr.ConstraintName == "uq_label_events_natural_key" || LostRace(err))
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// LostRace reports whether another transaction was first to make a target. A new target
// has no row to lock, so its key is what keeps two merges of it apart.
func LostRace(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == "lt_targets_pkey"
}
