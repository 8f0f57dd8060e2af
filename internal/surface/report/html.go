package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"unicode"

	"parley/internal/discovery/summary"
)

const (
	// Longer text is folded behind its first lines.
	foldAbove, foldTo = 480, 240
	// Declined pairs can outnumber people many times over; JSON has them all.
	mostDeclined = 200
	// tints is how many avatar colours page.css defines.
	tints = 6
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"caveat": caveat, "count": count, "number": number, "plain": Plain, "preview": preview, "score": scoreText,
	}).Parse(pageHTML))
)

type page struct {
	*summary.Summary
	Heading   string
	Policy    string
	Style     template.CSS
	Script    template.JS
	Groups    []group
	Profiles  []profile
	Refusals  []meeting
	LeftAlone []profile
}

// profile is a person with their introductions, or with the reason for none.
type profile struct {
	*member
	Meetings []meeting
	Why      string
}

// meeting is a pair as one of its two people sees it.
type meeting struct {
	summary.Pair
	Self, Other *member
	Role        string
	Talk        []remark
}

type remark struct {
	summary.Turn
	Agent, Verb string
	Own         bool // said by the agent of the meeting's Self
}

var verbs = map[string]string{
	"outreach": "reaches out",
	"question": "asks",
	"counter":  "counters",
	"accept":   "accepts",
	"decline":  "declines",
	"withdraw": "withdraws",
}

func writeHTML(w io.Writer, s *summary.Summary) error {
	people := newDirectory(s)
	introduced := people.introduced()
	// A checkout may have CRLF line ends, but a browser hashes them as LF.
	style, script := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
	out := bufio.NewWriter(w)
	err := pageTemplate.Execute(out, page{
		Summary: s,
		Heading: cmp.Or(Plain(s.Title), "Your community"),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
			policyHash(style), policyHash(script)),
		Style:  template.CSS(style),
		Script: template.JS(script),
		Groups: drawNetwork(people, introduced),
		Profiles: each(introduced, func(m *member) profile {
			return profile{member: m, Meetings: each(m.pairs, func(p summary.Pair) meeting { return people.meeting(m, p) })}
		}),
		Refusals: each(s.Declined[:min(len(s.Declined), mostDeclined)], func(p summary.Pair) meeting {
			return people.meeting(people[p.Seeker], p)
		}),
		LeftAlone: each(s.Unmatched, func(u summary.Unmatched) profile {
			return profile{member: people[u.Person], Why: u.Why}
		}),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (d directory) meeting(self *member, p summary.Pair) meeting {
	other := d.other(self, p)
	selfName, otherName := self.firstName(), other.firstName()
	if selfName == otherName {
		selfName, otherName = self.Label, other.Label
	}
	talk := each(p.Turns, func(t summary.Turn) remark {
		r := remark{Turn: t, Agent: otherName, Verb: cmp.Or(verbs[t.Action], t.Action)}
		if t.For == self.ID {
			r.Agent, r.Own = selfName, true
		}
		return r
	})
	return meeting{Pair: p, Self: self, Other: other, Role: self.role(p), Talk: talk}
}

// preview is the start of a text that needs folding, and empty for any other.
func preview(text string) string {
	if len(text) <= foldAbove {
		return ""
	}
	if line := Plain(text); clip(line, foldAbove) != line {
		return clip(line, foldTo)
	}
	return ""
}

// Initials are the first letters of the first and last words of the name.
func (m *member) Initials() string {
	name, _, _ := strings.Cut(m.Label, "(")
	var letters []rune
	for word := range strings.FieldsSeq(name) {
		if first := []rune(word)[0]; unicode.IsLetter(first) {
			letters = append(letters[:min(len(letters), 1)], unicode.ToUpper(first))
		}
	}
	return string(letters)
}

// Tint is the class that colours the person's avatar.
func (m *member) Tint() string {
	return fmt.Sprint("tint", m.Number%tints)
}
