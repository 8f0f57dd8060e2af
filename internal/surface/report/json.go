package report

import (
	"encoding/json"
	"io"

	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/summary"
)

type jsonReport struct {
	Judge         string          `json:"judge"`
	Introductions []jsonPair      `json:"introductions"`
	Declined      []jsonPair      `json:"declined"`
	Unmatched     []jsonUnmatched `json:"unmatched"`
	People        []jsonPerson    `json:"people"`
}

type jsonPair struct {
	SeekerEmail    string               `json:"seeker_email"`
	CandidateEmail string               `json:"candidate_email"`
	Score          float64              `json:"score"`
	SeekerName     string               `json:"seeker_name"`
	CandidateName  string               `json:"candidate_name"`
	Relation       opportunity.Relation `json:"relation"`
	Reason         string               `json:"reason"`
	Turns          []jsonTurn           `json:"turns"`
}

type jsonTurn struct {
	Speaker string `json:"speaker"`
	Name    string `json:"name"`
	Action  string `json:"action"`
	Message string `json:"message"`
}

type jsonUnmatched struct {
	Email  string `json:"email"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type jsonPerson struct {
	Email   string       `json:"email"`
	Name    string       `json:"name"`
	Intents []jsonIntent `json:"intents"`
}

type jsonIntent struct {
	Text string `json:"text"`
	Side string `json:"side"`
}

func writeJSON(w io.Writer, s *summary.Summary) error {
	people := newDirectory(s)
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(jsonReport{
		Judge:         s.Judge,
		Introductions: each(s.Introductions, people.jsonPair),
		Declined:      each(s.Declined, people.jsonPair),
		Unmatched: each(s.Unmatched, func(u summary.Unmatched) jsonUnmatched {
			return jsonUnmatched{people[u.Person].Email, people[u.Person].Name, u.Why}
		}),
		People: each(s.People, func(p summary.Person) jsonPerson {
			return jsonPerson{p.Email, p.Name, each(p.Intents, func(in summary.Intent) jsonIntent {
				return jsonIntent{in.Text, in.Side}
			})}
		}),
	})
}

func (d directory) jsonPair(p summary.Pair) jsonPair {
	seeker, candidate := d[p.Seeker], d[p.Candidate]
	return jsonPair{
		SeekerEmail:    seeker.Email,
		CandidateEmail: candidate.Email,
		Score:          rounded(p.Score),
		SeekerName:     seeker.Name,
		CandidateName:  candidate.Name,
		Relation:       p.Relation,
		Reason:         p.Reason,
		Turns: each(p.Turns, func(t summary.Turn) jsonTurn {
			if t.For == p.Seeker {
				return jsonTurn{"seeker", seeker.Name, t.Action, t.Message}
			}
			return jsonTurn{"candidate", candidate.Name, t.Action, t.Message}
		}),
	}
}

// each converts every item. It never returns nil, which JSON would write as null.
func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
