package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// MaxFile is the most bytes of a saved statement.
const MaxFile = 64 << 20

// Saved is a statement that has been read from its JSON. Of Payout and Audit, only the
// question's kind is filled in.
type Saved struct {
	Question Question
	Payout   Payout
	Audit    Audit
}

// Read reads a saved statement, also in the UTF-16 that PowerShell redirects to.
func Read(r io.Reader) (saved Saved, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFile+1))
	if err != nil {
		return Saved{}, err
	}
	refuse := func(why string) (Saved, error) {
		return Saved{}, timeline.Errorf(timeline.ErrInvalid, "this is not a statement (%.120s): save one with `labeltrail payout --json` or `labeltrail audit --json`", why)
	}
	if len(text) > MaxFile {
		return refuse(fmt.Sprintf("it is over the limit of %d MB", MaxFile>>20))
	}
	var head struct {
		Question Question        `json:"question"`
		Items    json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return refuse("it is not one JSON object of that shape: " + err.Error())
	}
	switch saved.Question = head.Question; {
	case !strings.HasPrefix(string(head.Items), "["):
		return refuse("it has no items")
	case head.Question.Kind == PayoutKind:
		err = json.Unmarshal(text, &saved.Payout)
	case head.Question.Kind == AuditKind:
		err = json.Unmarshal(text, &saved.Audit)
	default:
		return refuse("it has no question that is a payout's or an audit's")
	}
	if err != nil {
		return refuse(err.Error())
	}
	return saved, nil
}

// Difference is a line, or a total, that two statements do not share.
type Difference struct {
	Change string `json:"change"` // added, removed or changed
	Line   string `json:"line"`   // what it is about
	// Was and Now give the fields that differ; of a line that only one statement has, its gist.
	Was string `json:"was"`
	Now string `json:"now"`
}

// entry is a line as it is compared. Fields that only tell how one store came to know
// something, such as a role's basis or the spelling of a node id, are left out: they differ
// between stores that agree.
type entry struct {
	key, name, gist string
	fields          [][2]string
}

// key holds no name, so that it outlasts a rename.
func (t Target) key() string { return fmt.Sprint(t.Host, " ", t.RepoID, " ", t.Type, " ", t.Number) }

func (t Target) name() string { return fmt.Sprint(t.Repo, " ", t.Type, " ", t.Number) }

func (f Finding) gist() string {
	return strings.TrimSpace(string(f.Verdict) + " " + f.Reasons.String())
}

func formatTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return when.Format(*t)
}

func (p Payout) entries() (entries []entry) {
	for _, l := range p.Items {
		entries = append(entries, entry{
			l.key() + " " + l.ID, l.name() + " " + l.Name,
			fmt.Sprintf("%s, %s to %s", l.gist(), cmp.Or(l.Money(), "no amount"), cmp.Or(orZero(l.PayeeLogin), "nobody")),
			[][2]string{
				{"verdict", string(l.Verdict)}, {"reasons", l.Reasons.String()}, {"allowed", l.Allowed.String()},
				{"payee_login", orZero(l.PayeeLogin)}, {"payee_github_id", orZero(l.PayeeID)}, {"amount", orZero(l.Amount)}, {"unit", l.Unit},
				{"label_name_as_of", l.Name}, {"actor_github_id", orZero(l.ActorID)}, {"applied_at", formatTime(l.AppliedAt)}, {"as_of", formatTime(l.AsOf)},
			},
		})
	}
	for _, t := range p.Totals {
		entries = append(entries, entry{
			fmt.Sprint("total ", t.key()), strings.TrimSpace("total of " + cmp.Or(orZero(t.PayeeLogin), "nobody") + " " + t.Unit), "amount " + t.Amount + ", held " + t.Held,
			[][2]string{{"payee_login", orZero(t.PayeeLogin)}, {"amount", t.Amount}, {"held", t.Held}},
		})
	}
	return entries
}

func (a Audit) entries() (entries []entry) {
	for _, l := range a.Items {
		var labels Names
		for _, label := range l.Labels {
			labels = append(labels, fmt.Sprintf("%s by id:%s at %s", label.Name, orZero(label.ActorID), formatTime(label.AppliedAt)))
		}
		entries = append(entries, entry{l.key(), l.name(), l.gist(), [][2]string{
			{"verdict", string(l.Verdict)}, {"reasons", l.Reasons.String()}, {"allowed", l.Allowed.String()},
			{"missing", l.Missing.String()}, {"labels", labels.String()}, {"as_of", formatTime(l.AsOf)},
		}})
	}
	return entries
}

// Differences lists how a payout differs from a saved one, totals included.
func (p Payout) Differences(saved Payout) []Difference { return compare(saved.entries(), p.entries()) }

// Differences lists how an audit differs from a saved one.
func (a Audit) Differences(saved Audit) []Difference { return compare(saved.entries(), a.entries()) }

// compare pairs entries one to one, so that a line that was saved twice shows as removed.
func compare(saved, fresh []entry) []Difference {
	unpaired := map[string][]entry{}
	for _, e := range fresh {
		unpaired[e.key] = append(unpaired[e.key], e)
	}
	take := func(key string) (e entry, ok bool) {
		if ok = len(unpaired[key]) > 0; ok {
			e, unpaired[key] = unpaired[key][0], unpaired[key][1:]
		}
		return e, ok
	}
	differences := []Difference{}
	for _, old := range saved {
		e, ok := take(old.key)
		if !ok {
			differences = append(differences, Difference{"removed", old.name, old.gist, ""})
			continue
		}
		var was, now []string
		for i, field := range old.fields {
			if field != e.fields[i] {
				was, now = append(was, field[0]+" "+cmp.Or(field[1], "none")), append(now, field[0]+" "+cmp.Or(e.fields[i][1], "none"))
			}
		}
		if was != nil {
			differences = append(differences, Difference{"changed", e.name, strings.Join(was, ", "), strings.Join(now, ", ")})
		}
	}
	for _, next := range fresh {
		if e, ok := take(next.key); ok {
			differences = append(differences, Difference{"added", e.name, "", e.gist})
		}
	}
	return differences
}
