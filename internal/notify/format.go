package notify

import (
	"encoding/json"
	"strings"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/timeline"
)

// maxText, in bytes, leaves room for the link within Discord's 2,000 characters.
const maxText = 1600

var (
	// A zero-width space breaks a mention, and Markdown's links and images, on receivers that
	// have no way to escape them: Mattermost takes Slack's format, and ignores mrkdwn.
	inert = strings.NewReplacer("@", "@\u200b", "](", "]\u200b(")

	slackText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	googleChatText = strings.NewReplacer("<", "‹", ">", "›") // <users/all> mentions all, and there is no escape
	discordText    = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "<", `\<`, "[", `\[`)
)

type slackBody struct {
	Text        string `json:"text"`
	Markdown    bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	message
}

type discordBody struct {
	Content         string `json:"content"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
	Flags int `json:"flags"`
}

const discordSuppressEmbeds = 1 << 2

type googleChatBody struct {
	Text string `json:"text"`
}

// body is a message as the receiver takes it. What people wrote can neither begin a line nor mention anyone.
func (n *Notifier) body(repo timeline.Repo, m message) ([]byte, error) {
	lines, link := n.describe(repo, m)
	text := func(escape *strings.Replacer) string {
		for i, line := range lines {
			lines[i] = escape.Replace(inert.Replace(console.Text(line)))
		}
		return strings.TrimSpace(shorten(strings.Join(lines, "\n"), maxText) + "\n" + link)
	}
	switch n.Format {
	case config.Discord:
		return json.Marshal(discordBody{Content: text(discordText), Flags: discordSuppressEmbeds})
	case config.GoogleChat:
		return json.Marshal(googleChatBody{text(googleChatText)})
	}
	return json.Marshal(slackBody{Text: text(slackText), message: m})
}

func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
