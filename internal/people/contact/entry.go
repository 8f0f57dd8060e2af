package contact

import (
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"parley/internal/people/account"
)

// Entry is someone as a file, a caller or Google gives them.
type Entry struct {
	// Row is where it stood: a file's line, or a place in a list.
	Row                       int
	Name, Organisation, Title string
	Emails, Links             []string
	// Flaw, if set, is why it could not be read.
	Flaw string
}

const (
	longestText = 200
	mostEmails  = 20
)

// tidy returns text as one line that can be stored, cut to the longest that is kept.
func tidy(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u200B' || r == '\uFEFF'
	})
	letters := []rune(norm.NFC.String(strings.Join(words, " ")))
	return string(letters[:min(len(letters), longestText)])
}

// addresses returns the entry's valid addresses, each once, and whether it gave anything that is none.
func (e Entry) addresses() (emails []string, bad bool) {
	for _, given := range e.Emails {
		given = strings.TrimFunc(given, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
		if named, err := mail.ParseAddress(given); err == nil { // Ana <ana@example.org>
			given = named.Address
		}
		email, err := account.ParseEmail(strings.TrimPrefix(strings.ToLower(given), "mailto:"))
		switch {
		case given == "":
		case err != nil || strings.ContainsFunc(email, unicode.IsSpace):
			bad = true
		case len(emails) < mostEmails && !slices.Contains(emails, email):
			emails = append(emails, email)
		}
	}
	return emails, bad
}

var linkedIn = regexp.MustCompile(`(?i)^(?:https?://)?(?:[a-z]{2,3}\.)?linkedin\.com/in/([^/?#\s]{1,300})(?:[/?#]|$)`)

// link returns the entry's LinkedIn profile in one spelling, or "".
func (e Entry) link() string {
	for _, given := range e.Links {
		if found := linkedIn.FindStringSubmatch(strings.TrimSpace(given)); found != nil {
			if name, err := url.PathUnescape(found[1]); err == nil {
				return "https://www.linkedin.com/in/" + url.PathEscape(strings.ToLower(name))
			}
		}
	}
	return ""
}
