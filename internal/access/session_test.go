package access

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTicket(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	policy, ticket := Policy{Keys: []string{"first", "second"}}, Ticket(" second\n", now)
	_, mac, _ := strings.Cut(ticket, ".")
	for name, c := range map[string]struct {
		policy Policy
		ticket string
		at     time.Time
		want   bool
	}{
		"on its last second":     {policy, ticket, now.Add(TicketLife - time.Second), true},
		"expired":                {policy, ticket, now.Add(TicketLife), false},
		"its key withdrawn":      {Policy{Keys: []string{"first"}}, ticket, now, false},
		"its expiry put back":    {policy, strconv.FormatInt(now.Add(2*TicketLife).Unix(), 36) + "." + mac, now, false},
		"the key in its place":   {policy, "second", now, false},
		"made from an empty key": {policy, Ticket("", now), now, false},
		"empty":                  {policy, "", now, false},
	} {
		if got := c.policy.ValidTicket(c.ticket, c.at); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if policy.Valid(ticket) {
		t.Error("a ticket passes for a key")
	}
}
