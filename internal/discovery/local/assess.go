package local

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/terms"
	"parley/internal/discovery/wording"
)

// fieldless words name a dealing between two people, which could be in any field.
var fieldless = &wording.Concept{
	Like:  strings.Fields("mentor advisor expert consultant freelancer partner collaborator co-founder cofounder investor client customer job work project service business"),
	Least: 0.8,
}

// hedges are the modals and adverbs by which a speaker stands back from what they say.
var hedges = regexp.MustCompile(`(?i)\b(maybe|perhaps|possibly|probably|might|(I|we) may|some ?day|eventually|at some point|not sure|I (guess|suppose)|thinking (about|of)|(am|are|['’]m|['’]re) considering)\b`)

// Assess measures statements, given what their author's profile says. The scores
// are steps on a scale, not probabilities.
func (j *Judge) Assess(ctx context.Context, author *intent.Party, statements []intent.Statement) ([]intent.Assessment, error) {
	texts := []string{strings.Join(generic.Like, ", "), strings.Join(fieldless.Like, ", ")}
	for _, said := range statements {
		texts = append(texts, said.Text)
	}
	if err := j.learn(ctx, texts); err != nil {
		return nil, err
	}
	// Each statement is read alone, since a dossier pools the terms of its intents.
	background := &intent.Party{Person: author.Person, Premises: author.Premises}
	parties := []*intent.Party{background}
	for _, said := range statements {
		alone := &intent.Party{Intents: []intent.Intent{{ID: "assessed", Statement: said}}}
		alone.Location = author.Location
		parties = append(parties, alone)
	}
	dossiers, err := j.dossiersOf(ctx, parties)
	if err != nil {
		return nil, err
	}
	assessments := make([]intent.Assessment, len(statements))
	for i, said := range statements {
		a, d := &assessments[i], dossiers[parties[i+1]]
		// A limit is matched with nobody, so it lacks nothing.
		a.Terms, a.Measures = d.general, intent.Measures{Clarity: 70, Authority: intent.NeutralAuthority, Breadth: intent.Moderate, Missing: []intent.Gap{}}
		a.Sincerity = max(0, 100-35*len(hedges.FindAllString(said.Text, -1)))
		for _, s := range slices.Concat(d.wants, d.supply) {
			if s.id != "" {
				j.measure(a, s, dossiers[background])
			}
		}
	}
	return assessments, nil
}

func (j *Judge) measure(a *intent.Assessment, s *statement, author *dossier) {
	a.Terms, a.ForHire = s.terms, s.audience
	if s.local {
		a.Terms.Places = where(s, author)
	}
	subject, placed := j.subject(s), len(a.Terms.Places) > 0
	timed := s.terms.Time != terms.Schedule{}
	details := min(subject, 3)
	for _, stated := range []bool{placed || s.terms.Remote || s.terms.InPerson, timed, s.terms.Money != terms.Money{}} {
		if stated {
			details++
		}
	}
	a.Clarity = min(100, 50+10*details)
	switch {
	case subject == 0:
		a.Clarity, a.Missing = 40+5*details, append(a.Missing, intent.NoDomain)
		if !placed {
			a.Breadth = intent.Broad
		}
	case details >= 3:
		a.Breadth = intent.Narrow
	}
	if s.side == intent.Seeks && interest.MatchString(s.text) && !interestInDoing.MatchString(s.text) && !s.person && !s.prose {
		a.Missing = append(a.Missing, intent.NoRole)
	}
	if s.needsPresence() {
		if !placed && len(author.places) == 0 { // otherwise matching goes by the profile's
			a.Missing = append(a.Missing, intent.NoPlace)
		}
		if !timed {
			a.Missing = append(a.Missing, intent.NoTime)
		}
	}
	if s.side == intent.Offers && subject > 0 { // anybody may need anything
		a.Authority = authority(s, author)
	}
}

// An interest names a subject and nobody to meet, unless it is in doing something: "in buying a bike".
var (
	interest        = regexp.MustCompile(`(?i)\b(interested in|curious about) `)
	interestInDoing = regexp.MustCompile(`(?i)\binterested in \w+ing \w`)
)

// subject counts the words that say what field a statement is in.
func (j *Judge) subject(s *statement) (count int) {
	said := s.indexed()
	switch {
	case said == nil:
		return 0
	case s.prose:
		return len(said.stems)
	}
	hedging := wording.Words(strings.Join(hedges.FindAllString(s.text, -1), " "))
	for _, word := range said.words {
		of := func(kind *wording.Concept) bool { return j.words.Is(word.text, kind) }
		if !of(generic) && !of(fieldless) && !of(wording.Sizes) && !slices.Contains(hedging, word.text) {
			count++
		}
	}
	if count == 0 && acronym.MatchString(s.text) {
		return 1
	}
	return count
}

// authority says how far a profile bears an offer out, directly or by being of the same
// trade. Silence is no denial, so it never falls below 50.
func authority(offer *statement, author *dossier) int {
	// The cosines at which it is neutral, and full.
	const related, same = 0.2, 0.5
	// Below usualTrades, since doubting a true offer is worse than passing an odd one.
	const sameTrade = 0.4
	var support []float32
	for _, s := range author.supply {
		if fact := s.indexed(); fact != nil {
			// Where no trade is known, as without an encoder, the second is neutral.
			support = append(support, offer.indexed().likeness(fact)-related, offer.trade.agreement(s.trade, sameTrade))
		}
	}
	if len(support) == 0 {
		return intent.NeutralAuthority
	}
	return min(100, max(50, intent.NeutralAuthority+int(30*slices.Max(support)/(same-related))))
}

// Nearness returns the cosine of each text to a query, or zeros without an encoder.
func (j *Judge) Nearness(ctx context.Context, query string, texts []string) ([]float32, error) {
	vectors, err := j.words.embed(ctx, append([]string{query}, texts...))
	if err != nil {
		return nil, err
	}
	cosines := make([]float32, len(texts))
	for i := range texts {
		cosines[i] = cosine(vectors[0], vectors[i+1])
	}
	return cosines, nil
}
