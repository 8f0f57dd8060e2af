package slack

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode"
)

// Slack escapes these three and no others. Every mention and link starts with "<".
var (
	escape   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	unescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
)

var (
	sequence = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	scheme   = regexp.MustCompile(`^[a-z]+:(//)?`)
)

// plain returns a message as its writer saw it, less the mention that called Parley.
func (c *Channel) plain(ctx context.Context, text, self string) string {
	const called = "\x00"
	text = sequence.ReplaceAllStringFunc(strings.ReplaceAll(text, called, ""), func(whole string) string {
		parts := sequence.FindStringSubmatch(whole)
		target, label := parts[1], parts[2]
		switch id := target[1:]; {
		case target == "@"+self:
			return called
		case target[0] == '@':
			return "@" + cmp.Or(c.name(ctx, id), id)
		case target[0] == '#':
			return "#" + cmp.Or(label, id)
		case target[0] == '!':
			return cmp.Or(label, "@"+id)
		case label == "":
			return target
		case label == target || label == scheme.ReplaceAllString(target, ""): // Slack made the link, not the writer
			return label
		}
		return label + " (" + target + ")"
	})
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, called); ok {
		text = strings.TrimLeft(rest, ",:")
	} else {
		text = strings.TrimSuffix(text, called)
	}
	return unescape(strings.TrimSpace(strings.ReplaceAll(text, called, "@Parley")))
}

// name returns what Slack shows for a user, or "" if it does not say in time. Only
// a few bare words are kept: a mention puts them in someone else's message.
func (c *Channel) name(ctx context.Context, userID string) string {
	if name, ok := c.names.Get(userID); ok {
		return name
	}
	user, err := c.api.GetUserInfoContext(ctx, userID)
	if err != nil {
		return ""
	}
	words := strings.FieldsFunc(cmp.Or(user.Profile.DisplayName, user.RealName, user.Name), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-'’", r)
	})
	letters := []rune(strings.Join(words[:min(len(words), 4)], " "))
	name := string(letters[:min(len(letters), 40)])
	c.names.Add(userID, name)
	return name
}
