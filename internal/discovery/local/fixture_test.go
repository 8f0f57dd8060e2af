package local_test

import (
	"fmt"
	"slices"
	"testing"

	"parley/internal/adapter/encoder/encodertest"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/local"
	"parley/internal/discovery/match"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
)

// person is a row of a roster.
type person struct{ bio, location, seeks, offers string }

// judge is a Judge that fails the test on any error.
type judge struct {
	*local.Judge
	t *testing.T
}

func withEncoder(t *testing.T) judge { return newJudge(t, encodertest.Load(t)) }

func byKeywords(t *testing.T) judge { return newJudge(t, nil) }

func newJudge(t *testing.T, encoder local.Encoder) judge {
	t.Helper()
	made, err := local.New(t.Context(), encoder)
	if err != nil {
		t.Fatal(err)
	}
	return judge{made, t}
}

func (j judge) read(asked intent.Side, text string) []intent.Statement {
	j.t.Helper()
	statements, err := j.Read(j.t.Context(), []intent.Answer{{Text: text, Asked: asked}})
	if err != nil {
		j.t.Fatal(err)
	}
	return statements[0]
}

func (j judge) party(name string, p person) *intent.Party {
	party := &intent.Party{}
	party.ID, party.Name, party.Bio, party.Location = name, name, p.bio, p.location
	for i, statement := range slices.Concat(j.read(intent.Seeks, p.seeks), j.read(intent.Offers, p.offers)) {
		party.Intents = append(party.Intents, intent.Intent{ID: fmt.Sprint(name, i), Statement: statement})
	}
	return party
}

func (j judge) describe(party *intent.Party) match.Description {
	j.t.Helper()
	described, err := j.Describe(j.t.Context(), []*intent.Party{party})
	if err != nil {
		j.t.Fatal(err)
	}
	return described[0]
}

// wishes returns the ids of the intents that would start a search.
func (j judge) wishes(party *intent.Party) []string {
	var ids []string
	for _, mirror := range j.describe(party).Mirrors {
		ids = append(ids, mirror.Intent)
	}
	return slices.Compact(ids)
}

func (j judge) evaluate(seeker *intent.Party, wish string, candidates ...*intent.Party) []match.Verdict {
	j.t.Helper()
	verdicts, err := j.Evaluate(j.t.Context(), []match.Case{{Seeker: seeker, Intent: wish, Candidates: candidates}})
	if err != nil {
		j.t.Fatal(err)
	}
	return verdicts[0]
}

// best returns the seeker's wish that the candidate meets best, and its verdict.
func (j judge) best(seeker, candidate *intent.Party) (wish string, best match.Verdict) {
	for _, id := range j.wishes(seeker) {
		if verdict := j.evaluate(seeker, id, candidate)[0]; wish == "" || verdict.Score > best.Score {
			wish, best = id, verdict
		}
	}
	return wish, best
}

func (j judge) verdict(seeker, candidate person) match.Verdict {
	j.t.Helper()
	wish, verdict := j.best(j.party("Ada", seeker), j.party("Ben", candidate))
	if wish == "" {
		j.t.Errorf("%q seeks nothing", seeker)
	}
	return verdict
}

// negotiate plays both seats to the end, and returns every move.
func (j judge) negotiate(seeker, provider *intent.Party) []negotiation.Move {
	j.t.Helper()
	wish, verdict := j.best(seeker, provider)
	at := negotiation.Position{Seeker: seeker, Provider: provider, Opportunity: opportunity.Opportunity{SeekerIntent: wish, Relation: verdict.Relation}}
	var played []negotiation.Move
	for turn := range negotiation.MaxTurns {
		at.Seat = []negotiation.Seat{negotiation.Initiator, negotiation.Counterparty}[turn%2]
		moves, err := j.Play(j.t.Context(), []negotiation.Position{at})
		if err != nil {
			j.t.Fatal(err)
		}
		move := moves[0]
		if !slices.Contains(at.Legal(), move.Action) {
			j.t.Fatalf("turn %d: %s is illegal", turn+1, move.Action)
		}
		played = append(played, move)
		if move.Action == negotiation.Accept || move.Action == negotiation.Decline || move.Action == negotiation.Withdraw {
			return played
		}
		at.Turns = append(at.Turns, negotiation.Turn{Seat: at.Seat, Action: move.Action, Message: move.Message})
	}
	j.t.Fatalf("no decision in %+v", played)
	return nil
}
