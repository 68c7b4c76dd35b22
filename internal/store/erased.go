package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Every transaction that stores an account first puts a stand-in for each erased one. A merge does
// so for the evidence that it loads too, so it never pairs an account with its own stand-in.

// StandIn numbers an erased account.
type StandIn int32

// Actor returns the account that takes the erased one's place. Its id is past any provider's and
// exact in a double, and no provider allows its login.
func (n StandIn) Actor() timeline.Actor {
	return timeline.Actor{ID: 9e15 + int64(n), Login: "erased:" + strconv.Itoa(int(n))}
}

type digest = [sha256.Size]byte

func idDigest(host string, id int64) digest {
	return sha256.Sum256(strconv.AppendInt([]byte(host+" id "), id, 10))
}

func loginDigest(host, login string) digest {
	return sha256.Sum256([]byte(host + " login " + strings.ToLower(strings.TrimSuffix(login, timeline.BotSuffix))))
}

type erasure struct {
	standIn StandIn
	anyID   bool
}

// Erased is the erased accounts, from lt_erased. The zero value has none.
type Erased struct {
	newest   string // the last row's digest, which tells whether any has been added since
	byDigest map[digest]erasure
}

const newestErased = `(SELECT digest FROM lt_erased ORDER BY id DESC LIMIT 1)`

// ReadErased returns the erased accounts. In a transaction that writes, they stay so until it ends.
func ReadErased(ctx context.Context, q pg.Querier) (Erased, error) {
	e := Erased{byDigest: map[digest]erasure{}}
	var key []byte
	var row erasure
	rows, _ := q.Query(ctx, `SELECT digest, stand_in, any_id FROM lt_erased ORDER BY id`) // its error comes with the rows
	_, err := pgx.ForEachRow(rows, []any{&key, &row.standIn, &row.anyID}, func() error {
		e.newest, e.byDigest[digest(key)] = string(key), row
		return nil
	})
	return e, err
}

// Find returns an account's stand-in, or zero. A login decides only where there is no id, since another may take it.
func (e Erased) Find(host string, a timeline.Actor) StandIn {
	if len(e.byDigest) == 0 || !a.Known() {
		return 0
	}
	if byID, ok := e.byDigest[idDigest(host, a.ID)]; ok {
		return byID.standIn
	}
	if byLogin := e.byDigest[loginDigest(host, a.Login)]; a.ID == 0 || byLogin.anyID {
		return byLogin.standIn
	}
	return 0
}

// Mask returns an account as it may be stored. What is unknown of it stays so, and so does a
// bot's suffix, which tells a mirror's two kinds of row apart.
func (e Erased) Mask(host string, a timeline.Actor) timeline.Actor {
	n := e.Find(host, a)
	if n == 0 {
		return a
	}
	masked := n.Actor()
	if a.ID == 0 {
		masked.ID = 0
	}
	if a.Login == "" {
		masked.Login = ""
	} else if a.IsBot() {
		masked.Login += timeline.BotSuffix
	}
	return masked
}

// maskAll masks every account in what v points to, so that no field added later can be missed.
func maskAll[T any](e Erased, host string, v *T) {
	if len(e.byDigest) == 0 {
		return
	}
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			walk(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case reflect.Struct:
			if a, ok := reflect.TypeAssert[*timeline.Actor](v.Addr()); ok {
				*a = e.Mask(host, *a)
				return
			}
			for i := range v.NumField() {
				if v.Field(i).CanSet() {
					walk(v.Field(i))
				}
			}
		}
	}
	walk(reflect.ValueOf(v))
}

// loadErased follows the loading of the merge's repositories, which has read newestErased.
func (m *merge) loadErased(ctx context.Context) (err error) {
	if m.newestErased == nil {
		return nil
	}
	if known := m.store.erased.Load(); known != nil && known.newest == string(m.newestErased) {
		m.erased = *known
	} else if m.erased, err = ReadErased(ctx, m.conn); err == nil {
		m.store.erased.Store(new(m.erased))
	}
	return err
}

// Account is someone on one host.
type Account struct {
	Host   string
	ID     int64 // zero if only a mirror's rows, with no id, name it
	Logins []string
}

// AddErased gives an account a stand-in. It waits for every other transaction that writes, and
// holds all later ones until this one ends, so that none of them stores the account.
func AddErased(ctx context.Context, tx pgx.Tx, a Account) error {
	var digests [][]byte
	for _, login := range a.Logins {
		digests = append(digests, new(loginDigest(a.Host, login))[:])
	}
	if a.ID != 0 {
		digests = append(digests, new(idDigest(a.Host, a.ID))[:])
	}
	b := &pgx.Batch{}
	b.Queue(fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d, %d)`, pg.LockSchema, pg.Writing))
	b.Queue(`INSERT INTO lt_erased (digest, stand_in, any_id) SELECT unnest($1::bytea[]), (SELECT coalesce(max(stand_in), 0) + 1 FROM lt_erased), $2`, digests, a.ID == 0)
	return tx.SendBatch(ctx, b).Close()
}

// ActorOf reads an account as the tables with text ids spell it.
func ActorOf(id, login string) timeline.Actor { return timeline.Actor{ID: actorID(id), Login: login} }

// maskWaitingRows masks rows that are being imported, in label_events too, from where they are archived.
func (m *merge) maskWaitingRows(host string, rows []timeline.Import) {
	for i, r := range rows {
		if rows[i].Actor = m.erased.Mask(host, r.Actor); rows[i].Actor != r.Actor {
			m.batch.Queue(`UPDATE label_events SET actor_github_id = nullif($2::bigint, 0), actor_login = nullif($3, '') WHERE id = $1`, r.ID, rows[i].Actor.ID, rows[i].Actor.Login)
		}
	}
}
