package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/summary"
)

const labelLength = 80

// member is a person with what the reports need to know about them.
type member struct {
	summary.Person
	// Number is the person's place in the summary, from 1.
	Number int
	// Label is a one-line name that tells namesakes apart.
	Label string
	// pairs are the person's introductions, best first.
	pairs []summary.Pair
}

// directory finds a summary's people by ID.
type directory map[string]*member

func newDirectory(s *summary.Summary) directory {
	d := make(directory, len(s.People))
	namesakes := map[string][]*member{}
	for i, p := range s.People {
		name := cmp.Or(Plain(p.Name), Plain(p.Email), "Unnamed")
		m := &member{Person: p, Number: i + 1, Label: clip(name, labelLength)}
		d[p.ID] = m
		namesakes[m.Label] = append(namesakes[m.Label], m)
	}
	for name, members := range namesakes {
		if len(members) == 1 {
			continue
		}
		for i, m := range members {
			m.Label = fmt.Sprintf("%s (%s)", name, cmp.Or(clip(Plain(m.Email), labelLength), fmt.Sprint(i+1)))
		}
	}
	for _, p := range s.Introductions {
		d[p.Seeker].pairs = append(d[p.Seeker].pairs, p)
		d[p.Candidate].pairs = append(d[p.Candidate].pairs, p)
	}
	return d
}

// introduced lists those who have an introduction, by name.
func (d directory) introduced() []*member {
	var members []*member
	for _, m := range d {
		if len(m.pairs) > 0 {
			members = append(members, m)
		}
	}
	alphabet := collate.New(language.Und, collate.Numeric)
	slices.SortFunc(members, func(a, b *member) int {
		return cmp.Or(alphabet.CompareString(a.Label, b.Label), a.Number-b.Number)
	})
	return members
}

// other returns the person whom m meets in p.
func (d directory) other(m *member, p summary.Pair) *member {
	if p.Seeker == m.ID {
		return d[p.Candidate]
	}
	return d[p.Seeker]
}

// role says what the other person of p is to m.
func (m *member) role(p summary.Pair) string {
	switch {
	case p.Relation == opportunity.Mutual:
		return "Each has what the other seeks"
	case p.Relation == opportunity.Peers:
		return "Wants the same thing"
	case p.Seeker == m.ID:
		return "Has what " + m.firstName() + " seeks"
	default:
		return "Seeks what " + m.firstName() + " offers"
	}
}

// firstName is the whole label when it starts with a title or an initial.
func (m *member) firstName() string {
	first, _, _ := strings.Cut(m.Label, " ")
	if strings.HasSuffix(first, ".") || strings.HasSuffix(first, ",") {
		return m.Label
	}
	return first
}
