package access

import (
	"crypto/hmac"
	"strconv"
	"strings"
	"time"
)

// ticketLife is how long a sign-in link works.
const ticketLife = 24 * time.Hour

// Ticket returns what a sign-in link holds in place of a key.
func Ticket(key string, now time.Time) string {
	return sealTicket(key, strconv.FormatInt(now.Add(ticketLife).Unix(), 36))
}

func sealTicket(key, expiry string) string {
	return expiry + "." + mac(key, "labeltrail sign-in link "+expiry)[:24]
}

// KeyOfTicket returns the key that a ticket was made from, or "" if it is not one of the
// keys or the ticket has expired.
func (p Policy) KeyOfTicket(ticket string, now time.Time) string {
	expiry, _, _ := strings.Cut(ticket, ".")
	if unix, err := strconv.ParseInt(expiry, 36, 64); err != nil || now.Unix() >= unix {
		return ""
	}
	for _, key := range p.allKeys() {
		if hmac.Equal([]byte(sealTicket(key, expiry)), []byte(ticket)) {
			return key
		}
	}
	return ""
}
