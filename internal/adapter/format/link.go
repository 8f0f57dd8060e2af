package format

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const longestLink = 8000

var (
	scheme      = regexp.MustCompile(`^[^/?#]*:`)
	linkEscaper = strings.NewReplacer("\t", "", "\n", "", " ", "%20", "<", "%3C", ">", "%3E", `"`, "%22", "|", "%7C", "`", "%60", `\`, "%5C")
)

// safeLink returns an address that runs no code and opens no file share, or nothing.
func (j *job) safeLink(address string) string {
	if len(address) <= longestLink {
		j.spend(len(address))
		address = linkEscaper.Replace(strings.TrimSpace(printable(address)))
		switch strings.ToLower(scheme.FindString(address)) {
		case "http:", "https:", "mailto:", "tel:":
			return address
		case "":
			if strings.HasPrefix(address, "//") {
				return "https:" + address
			} else if !strings.HasPrefix(strings.TrimPrefix(address, "/"), "%5C") {
				return address
			}
		}
	}
	j.warn("Links that are unsafe or not to the web became plain text.")
	return ""
}

// anchors names headings as GitHub and pandoc do, so that a link to "#next-steps" works.
type anchors map[string]int

func (a anchors) add(spans []span) string {
	name := strings.Map(func(r rune) rune {
		if r == ' ' {
			return '-'
		} else if isWord(r) || r == '-' || r == '_' {
			return unicode.ToLower(r)
		}
		return -1
	}, wordsOf(spans))
	name = cmp.Or(name, "section")
	if a[name]++; a[name] > 1 {
		name = fmt.Sprint(name, "-", a[name]-1)
		a[name]++
	}
	return name
}

func isWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
