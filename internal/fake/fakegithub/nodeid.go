package fakegithub

import (
	"encoding/base64"
	"encoding/binary"
	"strconv"
	"strings"

	"labeltrail/internal/fake/forge"
)

var prefixes = map[string]string{
	"User": "U", "Bot": "BOT", "Mannequin": "M", "Organization": "O", "Repository": "R", "Label": "LA", "Issue": "I", "PullRequest": "PR",
	"LabeledEvent": "LE", "UnlabeledEvent": "UNLE", "ClosedEvent": "CE", "ReopenedEvent": "REE", "MergedEvent": "ME",
	"RenamedTitleEvent": "RTE", "TransferredEvent": "TRE", "ConvertedToDiscussionEvent": "CTDE",
	"ConvertToDraftEvent": "CTDRE", "ReadyForReviewEvent": "RFRE", "HeadRefForcePushedEvent": "HRFPE", "ArchivedEvent": "ARE",
}

var eventTypes = map[forge.Action]string{
	forge.Labeled: "LabeledEvent", forge.Unlabeled: "UnlabeledEvent", forge.Closed: "ClosedEvent", forge.Reopened: "ReopenedEvent",
	forge.Merged: "MergedEvent", forge.Retitled: "RenamedTitleEvent", forge.MovedIn: "TransferredEvent", forge.Discussed: "ConvertedToDiscussionEvent",
	forge.Drafted: "ConvertToDraftEvent", forge.Ready: "ReadyForReviewEvent", forge.Forced: "HeadRefForcePushedEvent",
	forge.Archived: "ArchivedEvent",
}

func targetType(t forge.TargetType) string {
	if t == forge.PR {
		return "PullRequest"
	}
	return "Issue"
}

// LegacyNodeID spells an id in the old format, given its GraphQL type.
func LegacyNodeID(typ string, id int64) string {
	return base64.StdEncoding.EncodeToString([]byte("0" + strconv.Itoa(len(typ)) + ":" + typ + strconv.FormatInt(id, 10)))
}

// NextNodeID spells an id in the new format. The ids are those of the object's
// parents, outermost first, and then its own.
func NextNodeID(typ string, ids ...int64) string {
	b := append(make([]byte, 0, 32), 0x91+byte(len(ids)), 0)
	for _, id := range ids {
		switch {
		case id < 1<<7:
			b = append(b, byte(id))
		case id < 1<<8:
			b = append(b, 0xcc, byte(id))
		case id < 1<<16:
			b = binary.BigEndian.AppendUint16(append(b, 0xcd), uint16(id))
		case id < 1<<32:
			b = binary.BigEndian.AppendUint32(append(b, 0xce), uint32(id))
		default:
			b = binary.BigEndian.AppendUint64(append(b, 0xcf), uint64(id))
		}
	}
	return prefixes[typ] + "_" + base64.RawURLEncoding.EncodeToString(b)
}

// DecodeNodeID returns the GraphQL type and number in an id of either format.
func DecodeNodeID(s string) (typ string, id int64, ok bool) {
	prefix, rest, next := strings.Cut(s, "_")
	if !next {
		raw, err := base64.StdEncoding.DecodeString(s)
		size, name, _ := strings.Cut(string(raw), ":")
		n, _ := strconv.Atoi(size)
		if err != nil || n <= 0 || n >= len(name) {
			return "", 0, false
		}
		id, err = strconv.ParseInt(name[n:], 10, 64)
		return name[:n], id, err == nil
	}
	for name, p := range prefixes {
		if p == prefix {
			typ = name
		}
	}
	b, err := base64.RawURLEncoding.DecodeString(rest)
	if err != nil || typ == "" || len(b) < 3 {
		return "", 0, false
	}
	for b = b[1:]; len(b) > 0; {
		size := 0
		if id = int64(b[0]); id >= 0xcc && id <= 0xcf {
			size, id = 1<<(id-0xcc), 0
		}
		if id >= 0x80 || len(b) <= size {
			return "", 0, false
		}
		for _, x := range b[1 : 1+size] {
			id = id<<8 | int64(x)
		}
		b = b[1+size:]
	}
	return typ, id, true
}

func isLegacy(nodeID string) bool { return !strings.Contains(nodeID, "_") }

// idFormat is true when every id takes the new format. Otherwise one object in
// three plays an old one, and keeps a legacy id.
type idFormat bool

func (next idFormat) of(typ, recorded string, ids ...int64) string {
	own := ids[len(ids)-1]
	switch {
	case recorded != "" && (!bool(next) || !isLegacy(recorded)):
		return recorded
	case !bool(next) && own%3 == 0:
		return LegacyNodeID(typ, own)
	}
	return NextNodeID(typ, ids...)
}

func (next idFormat) node(v any) string {
	switch v := v.(type) {
	case *forge.Account:
		return next.of(string(v.Kind), "", v.ID)
	case *forge.Repo:
		return next.of("Repository", "", v.ID)
	case labelView:
		return next.of("Label", v.NodeID, v.Repo.ID, v.ID)
	case *forge.Target:
		return next.of(targetType(v.Type), v.NodeID, v.Repo.ID, v.ID)
	case *forge.Event:
		return next.of(eventTypes[v.Action], v.NodeID, v.Target.Repo.ID, issueID(v.Target.TargetFacts), v.ID)
	}
	return ""
}

// issueID is a pull request's second id, which it has as an issue.
func issueID(t forge.TargetFacts) int64 {
	if t.Type == forge.PR {
		return t.ID + 1<<44
	}
	return t.ID
}
