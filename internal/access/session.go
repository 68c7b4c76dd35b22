package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CookieName is the cookie that holds a browser's ticket.
const CookieName = "labeltrail_session"

// TicketLife is how long a browser stays signed in.
const TicketLife = 7 * 24 * time.Hour

// Ticket returns what a browser keeps in place of a key. It allows reading only, works on
// every replica, and ends after TicketLife or when the key is withdrawn.
func Ticket(key string, now time.Time) string {
	return seal(strings.TrimSpace(key), strconv.FormatInt(now.Add(TicketLife).Unix(), 36))
}

func seal(key, expiry string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte("labeltrail ticket " + expiry))
	return expiry + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// ValidTicket reports whether a ticket was made from one of the keys, and still runs.
func (p Policy) ValidTicket(ticket string, now time.Time) bool {
	expiry, _, _ := strings.Cut(ticket, ".")
	unix, err := strconv.ParseInt(expiry, 36, 64)
	return err == nil && now.Unix() < unix &&
		slices.ContainsFunc(p.Keys, func(key string) bool { return hmac.Equal([]byte(seal(key, expiry)), []byte(ticket)) })
}

// Level is how much a request may do.
type Level int

// The levels, least first.
const (
	None   Level = iota
	Public       // read public repositories, without their confidential issues
	Reader       // read every repository
	Admin        // also the admin routes and metrics
)

// Level judges a request. A wrong key is refused even where none is needed, since the
// public answer could be taken for the whole one.
func (p Policy) Level(r *http.Request) Level {
	if key := keyOf(r.Header); key != "" {
		if p.Valid(key) {
			return Admin
		}
		return None
	}
	if c, err := r.Cookie(CookieName); err == nil && p.ValidTicket(c.Value, time.Now()) {
		return Reader
	}
	if p.PublicRead {
		return Public
	}
	return None
}
