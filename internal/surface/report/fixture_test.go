package report_test

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"

	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/summary"
	"parley/internal/surface/report"
)

const pianoReason = "Ana seeks “a piano teacher”. Bo offers “piano lessons”."

// community has one introduction, one refusal and one person left out.
func community() *summary.Summary {
	return &summary.Summary{
		Title: "Harbour makers",
		Judge: "all-MiniLM-L6-v2",
		Cap:   3,
		People: []summary.Person{
			{ID: "b", Name: "Bo Lund", Email: "bo@example.org", Intents: []summary.Intent{{Text: "piano lessons", Side: "offers"}}},
			{ID: "a", Name: "Ana Reis", Email: "ana@example.org", Intents: []summary.Intent{{Text: "a piano teacher", Side: "seeks"}}},
			{ID: "c", Name: "Cy Park"},
		},
		Introductions: []summary.Pair{{
			Seeker: "a", Candidate: "b", Score: 87.46, Relation: opportunity.Helps, Reason: pianoReason,
			Turns: []summary.Turn{{For: "a", Action: "outreach", Message: "Could Bo teach Ana?"}, {For: "b", Action: "accept", Message: "Gladly."}},
		}},
		Declined: []summary.Pair{{
			Seeker: "a", Candidate: "c", Score: 61, Relation: opportunity.Helps, Reason: "Cy is in Oslo.",
			Turns: []summary.Turn{{For: "c", Action: "decline", Message: "Too far."}},
		}},
		Unmatched: []summary.Unmatched{{Person: "c", Why: "Nobody else is in Oslo."}},
	}
}

// saying puts text everywhere that a person's words can reach.
func saying(text string) *summary.Summary {
	s := community()
	s.Title, s.Judge, s.Unmatched[0].Why = text, text, text
	for i := range s.People {
		p := &s.People[i]
		p.Name, p.Email, p.Bio, p.Location = text, text, text, text
		p.Intents = []summary.Intent{{Text: text, Side: "seeks"}}
	}
	for _, p := range []*summary.Pair{&s.Introductions[0], &s.Declined[0]} {
		p.Reason = text
		for i := range p.Turns {
			p.Turns[i].Message = text
		}
	}
	return s
}

// crowd has n people, each but the first introduced to the one that partner names.
func crowd(n int, partner func(i int) int) *summary.Summary {
	s := &summary.Summary{}
	for i := range n {
		s.People = append(s.People, summary.Person{ID: fmt.Sprint(i), Name: fmt.Sprint("Member ", i)})
		if i > 0 {
			s.Introductions = append(s.Introductions, summary.Pair{
				Seeker: fmt.Sprint(i), Candidate: fmt.Sprint(partner(i)), Score: 80, Relation: opportunity.Peers, Reason: "Both row.",
			})
		}
	}
	return s
}

func tree(i int) int { return (i - 1) / 2 }

func written(t *testing.T, f report.Format, s *summary.Summary) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	must(t, f.Write(&out, s))
	return &out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
