package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// reader reads settings and gathers what is wrong with them.
type reader struct {
	lookup func(string) string
	errs   []error
}

func (r *reader) fail(format string, args ...any) {
	r.errs = append(r.errs, timeline.Errorf(timeline.ErrInvalid, format, args...))
}

// unquote drops the spaces, the CR and the pair of quotes that an env file can leave around
// a value: `docker --env-file` keeps quotes that a shell would remove.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	if n := len(value); n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == n-2 {
		return strings.TrimSpace(value[1 : n-1])
	}
	return value
}

func (r *reader) text(name string) string { return unquote(r.lookup(name)) }

// list takes quotes around the whole list or around each item.
func (r *reader) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(r.text(name), ",") {
		if item = unquote(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// headerPrefix is what comes along when a token is copied out of a curl command.
var headerPrefix = regexp.MustCompile(`(?i)^((authorization|private-token|x-api-key):\s*)?((bearer|token)\s+)?`)

func bareToken(text string) string { return headerPrefix.ReplaceAllString(text, "") }

func (r *reader) token(name string) string { return bareToken(r.text(name)) }

// secret returns each spelling of a secret that others send us, or nil if it is not set. The
// quotes may be part of it, since the same text may have been pasted at the other end.
func (r *reader) secret(name string) []string {
	if r.text(name) == "" {
		return nil
	}
	return slices.Compact([]string{r.text(name), strings.TrimSpace(r.lookup(name))})
}

// keys is like secret, for a list of tokens.
func (r *reader) keys(name string) []string {
	var keys []string
	for _, item := range r.list(name) {
		if key := bareToken(item); key != "" {
			keys = append(keys, key)
		}
	}
	for item := range strings.SplitSeq(r.lookup(name), ",") {
		// A stray quote is no key: anyone could guess it.
		if item = strings.TrimSpace(item); strings.Trim(item, `"' `) != "" && !slices.Contains(keys, item) {
			keys = append(keys, item)
		}
	}
	return keys
}

func (r *reader) flag(name string) bool {
	switch value := r.text(name); strings.ToLower(value) {
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off", "":
	default:
		r.fail("%s must be true or false, not %q", name, value)
	}
	return false
}

func (r *reader) duration(name string, fallback, least, most time.Duration) time.Duration {
	value := r.text(name)
	if value == "" {
		return fallback
	}
	text := strings.ToLower(strings.ReplaceAll(value, " ", ""))
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d = time.Duration(n) * day
	}
	if err != nil || d < least || d > most {
		r.fail("%s must be a duration with a unit, such as 90s, 15m, 2h or 1d, from %s to %s, not %q", name, least, most, value)
	}
	return d
}

func (r *reader) percent(name string, fallback int) int {
	value := r.text(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, "%")))
	if err != nil || n < 0 || n > 90 {
		r.fail("%s must be a percentage from 0 to 90, not %q", name, value)
	}
	return n
}
