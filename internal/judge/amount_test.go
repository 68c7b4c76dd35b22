package judge

import (
	"errors"
	"strings"
	"testing"

	"labeltrail/internal/timeline"
)

var prices = map[string]string{
	"bounty-500": "500", "$1,000": "$1000", "💰 12.50 EUR": "12.50 EUR", "bounty500": "500", "bounty::250": "250", "Bounty: $2.5K": "$2500",
	"12,5 €": "€12.50", "1.000,50 EUR": "1000.50 EUR", "1,234,567.89": "1234567.89", "1.000.000 sats": "1000000 SATS", "CHF 1'000'000": "1000000 CHF",
	"1\u202f000 €": "€1000", "0.005 BTC": "0.005 BTC", "100usd": "100 USD", "bounty-50-usd": "50 USD", "USD bounty 500": "500 USD", "$100 CAD": "100 CAD",
	"R$ 80": "R$80", "20 XYZ": "20 XYZ", "$500 PAID": "$500", "BOUNTY 500": "500", ":100: bounty £5": "£5", "￥５００": "¥500", "bounty-2000": "2000",
	"$2026": "$2026", "top bounty 5": "5", "$0": "$0", "5k EUR": "5000 EUR",

	// None, or more than one reading.
	"bounty": "", "bounty-denied": "", "$100-$200": "", "1.000 €": "", "1,00,0": "", "1 000": "", "$.50": "", "$100+": "", "50%": "", "$1M": "",
	"5 million": "", "bounty-2026": "", "bounty-tier-2": "", "bounty P1": "", "web3 bounty": "", "2fa bounty": "", "bounty #7": "", "bounty 2x": "", "007": "",
	"$5 €": "", "5 USD EUR": "", "bounty ٥٠": "", "bounty 5²": "", "5万": "", "v1.2.3": "", "1e9": "", "<$100": "", "$" + strings.Repeat("9", 31): "",
}

func TestPriceInAName(t *testing.T) {
	for name, want := range prices {
		got := ""
		if price, ok := PriceIn(name); ok {
			got = Money(decimal(price.Amount), price.Unit)
		}
		if got != want {
			t.Errorf("%q holds %q, want %q", name, got, want)
		}
	}
}

func TestLabelsThatLookLikePrices(t *testing.T) {
	for name, want := range map[string]string{
		"bounty-500": "bounty*", "Bounty: easy": "Bounty*", "$1,000": "$*", "💰 12.50 EUR": "💰*", "50 USD": "* USD", "100 bounty": "* bounty",
		"bug": "", "v2": "", "priority-1": "", "tooltip": "", "2026": "",
	} {
		if got := PricePattern(name); got != want {
			t.Errorf("%q gives the pattern %q, want %q", name, got, want)
		}
	}
}

func TestGivenPrices(t *testing.T) {
	for typed, want := range map[string]string{
		"bounty: easy=50": "bounty: easy=50", " a=b = $1,000 ": "a=b=1000 $", "tip=12,5 eur": "tip=12.50 EUR", "x=2026": "x=2026", "x=2k": "x=2000",
		"x=1.1250": "x=1.1250", "x=R$5": "x=5 R$",
		"easy": "", "=5": "", "x=": "", "x=-5": "", "x=1.000": "", "x=five": "", "x=5 or so": "", "x=1e3": "", "x=5, y": "",
	} {
		given, err := ParseGivenPrice(typed)
		if want == "" {
			if !errors.Is(err, timeline.ErrInvalid) {
				t.Errorf("%q was taken: %v", typed, given)
			}
			continue
		}
		if err != nil || given.String() != want {
			t.Errorf("%q is %v (%v), want %q", typed, given, err, want)
		} else if again, err := ParseGivenPrice(want); err != nil || again.String() != want {
			t.Errorf("%q is read back as %v (%v)", want, again, err)
		}
	}
}

// A statement writes each price into its question, and recheck must read the same.
func FuzzGivenPriceIsReadBack(f *testing.F) {
	for name := range prices {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, text string) {
		PriceIn(text)
		given, err := ParseGivenPrice("x=" + text)
		if err != nil {
			return
		}
		if again, err := ParseGivenPrice(given.String()); err != nil || again.Amount.Cmp(given.Amount) != 0 || again.Unit != given.Unit {
			t.Errorf("%q is written %q, and read back as %v (%v)", text, given, again, err)
		}
	})
}
