package timeline

import "strings"

// BotSuffix ends the stored login of an App's bot. An adapter adds it where its provider
// leaves it out. Logins without it still come from people, and from a mirror's rows.
const BotSuffix = "[bot]"

// IsBot reports whether the login is spelt as a bot's.
func (a Actor) IsBot() bool { return strings.HasSuffix(a.Login, BotSuffix) }

// SameLogin compares logins as providers do, and takes a bot's two spellings for one.
func SameLogin(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, BotSuffix), strings.TrimSuffix(b, BotSuffix))
}
