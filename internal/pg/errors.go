package pg

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrReadOnly says that the database answers, but takes no writes.
var ErrReadOnly = errors.New("the database is read-only, as during a failover: if that lasts, point DATABASE_URL at the primary, or turn default_transaction_read_only off")

// ReadOnly reports whether err came of the database taking no writes.
func ReadOnly(err error) bool { return errors.Is(err, ErrReadOnly) || sqlState(err) == "25006" }

// idleTooLong is the state of a transaction that the server ended while this process was suspended.
const idleTooLong = "25P03"

// Unavailable reports whether err means that the database cannot be reached or written to
// just now, as opposed to it having refused something.
func Unavailable(err error) bool {
	var connect *pgconn.ConnectError
	var network net.Error
	code := sqlState(err)
	return errors.As(err, &connect) || errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) || pgconn.SafeToRetry(err) || ReadOnly(err) ||
		errors.Is(err, ErrLeaseLost) || code == idleTooLong ||
		strings.HasPrefix(code, "08") || strings.HasPrefix(code, "53") || strings.HasPrefix(code, "57")
}

// Contended reports whether err came of waiting for a lock, so that trying again can succeed.
func Contended(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	// A mirror can insert a natural key just as an undo gives it back to one of its rows.
	return ok && (pgErr.Code == "40P01" || pgErr.Code == "55P03" || pgErr.ConstraintName == "uq_label_events_natural_key" || LostRace(err))
}

// Refused reports whether PostgreSQL turned a statement down, and would do so again.
func Refused(err error) bool { return sqlState(err) != "" && !Unavailable(err) && !Contended(err) }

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
