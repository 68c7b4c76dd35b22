package judge

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"labeltrail/internal/timeline"
)

// Price is an amount in a unit.
type Price struct {
	Amount *big.Rat
	Unit   string // a currency's sign or code; empty if none is named
}

// decimal writes an amount exactly: whole, or with at least two places.
func decimal(amount *big.Rat) string {
	places, _ := amount.FloatPrec() // it was read from decimals
	if places == 1 {
		places = 2
	}
	return amount.FloatString(places)
}

// maxNumber is the most characters in a number.
const maxNumber = 30

var (
	emojiCode = regexp.MustCompile(`(^|\s):[\w+-]+:(\s|$)`) // :100: is a picture
	// Narrow spaces and apostrophes group digits. A plain space parts two numbers.
	groupMark = regexp.MustCompile(`(\d)['’\x{a0}\x{2009}\x{202f}](\d{3})`)
	number    = regexp.MustCompile(`\pN+(?:[.,]\pN+)*`)

	// The ways to write a number. 1.000 is none of them: it is one to some, and a thousand to others.
	withPoint = regexp.MustCompile(`^(?:(?:0|[1-9]\d*)(?:\.\d\d?|\.\d{4,})?|0\.\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)$`)
	withComma = regexp.MustCompile(`^(?:(?:0|[1-9]\d*),\d\d?|0,\d+|[1-9]\d{0,2}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,})$`)

	wordBefore = regexp.MustCompile(`(\pL*)([^\pL\pN]*)$`)
	wordAfter  = regexp.MustCompile(`^([^\pL\pN]*)(\pL*)`)
	thousands  = regexp.MustCompile(`^ ?[kK]\b`)
	sign       = regexp.MustCompile(`(?:\b[A-Z]{1,2})?\$|\p{Sc}`)
	word       = regexp.MustCompile(`\pL+`)
	ticker     = regexp.MustCompile(`^[A-Z]{2,5}$`)
	year       = regexp.MustCompile(`^20[1-4]\d$`)

	// A number after one of these is a rank, and one before a scale is not the whole amount.
	ranks  = strings.Fields("tier level lvl rank round phase stage wave season sprint week priority prio severity size class grade version no")
	scales = strings.Fields("x m mm mio mil million millions b bn billion hundred thousand thousands grand lakh crore cent cents percent")
	// otherUnits are those that ISO 4217 lacks.
	otherUnits = strings.Fields("BTC SAT SATS ETH USDC USDT DAI SOL XMR EURO EUROS DOLLAR DOLLARS POINT POINTS PTS XP CREDITS TOKENS HOUR HOURS DAY DAYS")
)

// PriceIn returns the price in a label's name, unless it has none or more than one reading.
// The unit may be known where the amount is not.
func PriceIn(name string) (price Price, ok bool) {
	text := tidy(name)
	numbers := number.FindAllStringIndex(text, 2)
	if len(numbers) != 1 {
		price.Unit, _ = unitIn(text, "", "")
		return price, false
	}
	before, digits, after := text[:numbers[0][0]], text[numbers[0][0]:numbers[0][1]], text[numbers[0][1]:]
	amount := readNumber(digits)
	if k := thousands.FindString(after); k != "" && amount != nil {
		amount, after = amount.Mul(amount, big.NewRat(1000, 1)), after[len(k):]
	}
	left, right := wordBefore.FindStringSubmatch(before), wordAfter.FindStringSubmatch(after)
	previous, gapBefore, gapAfter, next := left[1], left[2], right[1], right[2]
	price.Unit, ok = unitIn(text, previous, next)
	switch {
	case !ok, amount == nil:
	case strings.HasSuffix(gapBefore, ".") || strings.HasSuffix(gapBefore, ",") || strings.ContainsAny(gapBefore, "#<>~≤≥×"): // $.50, #7, <100
	case strings.HasPrefix(gapAfter, "+") || strings.ContainsAny(gapAfter, "%×") || slices.Contains(scales, strings.ToLower(next)): // 100+, 5 million
	case gapBefore == "" && previous != "" && len(previous) <= len("web") && !isCode(previous): // P1, web3
	case gapAfter == "" && next != "" && !isCode(next): // 2fa, 1st
	case price.Unit == "" && (slices.Contains(ranks, strings.ToLower(previous)) || year.MatchString(digits)): // tier-2, bounty-2026
	default:
		price.Amount = amount
	}
	return price, price.Amount != nil
}

func tidy(name string) string {
	for groupMark.MatchString(name) {
		name = groupMark.ReplaceAllString(name, "$1$2")
	}
	return emojiCode.ReplaceAllString(width.Fold.String(name), " ")
}

func readNumber(digits string) *big.Rat {
	switch {
	case len(digits) > maxNumber:
		return nil
	case withPoint.MatchString(digits):
		digits = strings.ReplaceAll(digits, ",", "")
	case withComma.MatchString(digits):
		digits = strings.NewReplacer(".", "", ",", ".").Replace(digits)
	default:
		return nil
	}
	amount, _ := new(big.Rat).SetString(digits)
	return amount
}

func isCode(word string) bool {
	_, err := currency.ParseISO(word)
	return err == nil || slices.Contains(otherUnits, strings.ToUpper(word))
}

// unitIn finds the one unit in a name, given the words on either side of its number. A code
// says more than a sign, as in "$100 CAD". Away from the number only capitals make a code,
// since "all", "top" and "try" are currencies too.
func unitIn(text, previous, next string) (unit string, ok bool) {
	var codes []string
	for _, w := range word.FindAllString(text, -1) {
		if upper := strings.ToUpper(w); isCode(w) && (w == upper || w == previous || w == next) {
			codes = append(codes, upper)
		}
	}
	signs := slices.Compact(sign.FindAllString(text, -1))
	switch codes = slices.Compact(codes); {
	case len(codes) > 1 || len(signs) > 1:
		return "", false
	case len(codes) == 1:
		return codes[0], true
	case len(signs) == 1:
		return signs[0], true
	case ticker.MatchString(next):
		return next, true
	}
	return "", true
}

// GivenPrice is what a question says that a label is worth.
type GivenPrice struct {
	Label string
	Price
}

// plainPrice is a number with nothing beside it but what may be a unit.
var plainPrice = regexp.MustCompile(`^[\pL\p{Sc} ]*[\d.,]+[\pL\p{Sc} ]*$`)

// ParseGivenPrice reads LABEL=N, where N may have a unit.
func ParseGivenPrice(typed string) (GivenPrice, error) {
	i := strings.LastIndex(typed, "=")
	label, text := strings.TrimSpace(typed[:max(i, 0)]), tidy(strings.TrimSpace(typed[i+1:]))
	price, ok := PriceIn(text)
	if amount := readNumber(text); amount != nil {
		price, ok = Price{Amount: amount}, true // by itself, 2026 is no year
	} else if price.Unit == "" && strings.Trim(text, "0123456789.,kK") != "" {
		ok = false
	}
	if label == "" || !ok || !plainPrice.MatchString(text) {
		return GivenPrice{}, timeline.Errorf(timeline.ErrInvalid, "amount: %.80q is not a label and its amount: write it like 'bounty: easy=50', 'hard=$1000' or 'tip=12.50 EUR'", typed)
	}
	return GivenPrice{timeline.Text(label), price}, nil
}

// String is what ParseGivenPrice reads.
func (g GivenPrice) String() string {
	amount := decimal(g.Amount)
	if !withPoint.MatchString(amount) {
		amount += "0" // 1.125 could be read as thousands
	}
	return strings.TrimSpace(g.Label + "=" + amount + " " + g.Unit)
}

var priceWords = regexp.MustCompile(`(?i)bounty|reward|prize|price|payout|\btip\b|💰|💎|💵`)

// PricePattern returns a pattern that fits a label and others of its kind, if it looks like
// one that people are paid by. Otherwise it returns "".
func PricePattern(name string) string {
	if at := priceWords.FindStringIndex(name); at != nil && !number.MatchString(name[:at[0]]) {
		return name[:at[1]] + "*"
	}
	if price, ok := PriceIn(name); !ok || (price.Unit == "" && !priceWords.MatchString(name)) {
		return ""
	}
	return number.ReplaceAllString(name, "*")
}
