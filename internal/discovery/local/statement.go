package local

import (
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/terms"
	"parley/internal/discovery/wording"
)

// statement is an intent or a passage of a bio, understood.
type statement struct {
	id    string      // empty for a bio
	side  intent.Side // empty for a bio
	text  string
	terms terms.Terms
	prose bool
	// private marks an incognito intent, which no message or card may quote.
	private bool
	// audience marks an offer that only says whom it is for.
	audience bool

	gist, focus, topic, past *piece // any may be nil
	// nouns name the thing, and kinds are those before the head that say which sort.
	// served are the kinds of people named only as those whom the work is for.
	nouns, kinds, served []*term
	// disciplines are the sports and instruments that it names, and exacting means
	// that a wish is for one of them and no other: lessons in it, or a player of it.
	disciplines []string
	exacting    bool
	// The gist as each glossary mirrors it. Only a wish has a pastime.
	trade, pastime mirror
	// local means that it names its writer's own town, and so is meant for there.
	local bool
	// backs means that the past role counts as evidence.
	backs bool
	// broker means that it has a word for placing people, as a recruiter does.
	broker bool
	// What its nouns name: a commentator or their work, a kind of person, an ally.
	commentary, person, ally bool
}

// head returns the noun that names what is sought, if that is known.
func (s *statement) head() *term {
	if len(s.nouns) == 0 {
		return nil
	}
	return s.nouns[len(s.nouns)-1]
}

func (j *Judge) newStatement(id string, side intent.Side, text string, frame wording.Frame) *statement {
	s := &statement{
		id: id, side: side, text: text, terms: frame.Terms, prose: frame.Prose, audience: frame.Audience,
		gist: newPiece(frame.Gist, j.words), focus: newPiece(frame.Focus, j.words),
		topic: newPiece(frame.Topic, j.words), past: newPiece(frame.Past, j.words),
	}
	for _, noun := range frame.Nouns {
		s.nouns = append(s.nouns, j.words.term(noun))
	}
	for _, noun := range frame.Served {
		s.served = append(s.served, j.words.term(noun))
	}
	if !s.prose {
		s.broker = wording.Mentions(frame.Words, wording.Brokers, j.words)
		s.commentary = wording.Mentions(frame.Nouns[max(0, len(frame.Nouns)-2):], wording.Commentary, j.words)
		sports := j.words.examples(frame.Words, wording.Sports)
		s.disciplines = slices.Concat(sports, j.words.examples(frame.Words, wording.Instruments))
		if side == intent.Peer {
			s.exacting = len(sports) > 0 // a guitarist may well jam with a drummer
		} else if head := s.head(); head != nil && len(s.disciplines) > 0 {
			s.exacting = wording.Mentions(frame.Words, wording.Tuition, j.words) || j.words.Is(head.text, wording.Instruments)
		}
	}
	if head := s.head(); head != nil {
		s.kinds = slices.DeleteFunc(slices.Clone(s.nouns[:len(s.nouns)-1]), func(noun *term) bool { return j.words.Is(noun.text, wording.Sizes) })
		s.person, s.ally = wording.IsPerson(head.text, j.words), j.words.Is(head.text, wording.Allies)
		s.commentary = s.commentary && (!s.person || j.words.Is(head.text, wording.Commentary))
	}
	return s
}
