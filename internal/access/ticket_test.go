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
	_, seal, _ := strings.Cut(ticket, ".")
	for name, c := range map[string]struct {
		policy Policy
		ticket string
		at     time.Time
		want   bool
	}{
		"on its last second":     {policy, ticket, now.Add(ticketLife - time.Second), true},
		"expired":                {policy, ticket, now.Add(ticketLife), false},
		"its key withdrawn":      {Policy{Keys: []string{"first"}}, ticket, now, false},
		"its expiry put back":    {policy, strconv.FormatInt(now.Add(2*ticketLife).Unix(), 36) + "." + seal, now, false},
		"the key in its place":   {policy, "second", now, false},
		"made from an empty key": {policy, Ticket("", now), now, false},
		"a cookie of format 1":   {policy, "trobo0.OnWBS-lJVfhWuXPvZ-HGy48K", now, false},
		"empty":                  {policy, "", now, false},
	} {
		if got := c.policy.KeyOfTicket(c.ticket, c.at) == "second"; got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if policy.Valid(ticket) {
		t.Error("a ticket passes for a key")
	}
}
