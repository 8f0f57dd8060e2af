package local

import (
	"slices"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/match"
)

// synonym is the likeness from which two words stand for each other.
const synonym = 0.72

// pairing is a wish and a candidate who may meet it.
type pairing struct {
	wish             *statement
	seeker, provider *dossier
	fit
}

// unfit returns the rule by which the candidate is not what is sought, if any,
// and how strong a match they seemed.
func (p pairing) unfit() (match.Rule, float32) {
	if p.wish.prose {
		return "", 0 // two people may well both seek, and both know, a topic
	}
	if likeness, same := p.sameSide(); same {
		return match.SameSide, likeness
	}
	var topic, past float32
	for _, s := range p.provider.supply {
		if !p.wish.commentary {
			topic = max(topic, p.wish.likeness(s.topic))
		}
		if !s.backs && p.wish.gist.coveredBy(s.past) >= 0.6 {
			past = max(past, p.wish.likeness(s.past))
		}
	}
	offered := p.offer != nil && meets(p.wish, p.offer) >= passing+0.14
	switch {
	case topic > max(p.likeness-0.1, passing) && !offered:
		return match.AboutNotIs, topic
	case past > max(p.likeness, passing) && p.offer == nil:
		return match.NoLonger, past
	case p.by != nil && !p.by.prose && (p.servesThatKind() || p.otherLanguage() || p.otherDiscipline()):
		return match.AdjacentRole, p.strength
	}
	return "", 0
}

// sameSide reports whether the candidate wants the thing too, more plainly than they offer it.
func (p pairing) sameSide() (float32, bool) {
	if tongue := p.wish.language(); tongue != nil && nearest(tongue, p.provider.evidence...) < 1 {
		// Two learners of one language cannot teach each other.
		for _, theirs := range p.provider.wants {
			if theirs.isAbout(tongue) {
				return p.wish.likeness(theirs.gist), true
			}
		}
	}
	theirs, likeness := closestWish(p.wish, p.provider)
	if p.wish.side != intent.Seeks || theirs == nil || theirs.prose || complements(p.wish, p.provider) {
		return 0, false
	}
	if !sameWish(p.wish, theirs, likeness) && !p.needsSameTrade(theirs, likeness) {
		return 0, false
	}
	if tongue := p.wish.language(); tongue != nil && !theirs.isAbout(tongue) {
		return 0, false
	}
	return likeness, p.offer == nil || likeness > meets(p.wish, p.offer)+0.15
}

// needsSameTrade reports whether one trade would answer both requests, as with
// "investors" and "seed funding", and the candidate shows less of being in it.
func (p pairing) needsSameTrade(theirs *statement, likeness float32) bool {
	needs, is := p.wish.trade.agreement(theirs.trade, usualTrades), p.wish.trade.agreement(p.provider.trade, usualTrades)
	return p.offer == nil && likeness >= max(passing, p.likeness) && needs > max(0, is)
}

// sameWish reports whether two requests are for one thing: they are alike, or
// one names what the other does, in whatever setting.
func sameWish(a, b *statement, likeness float32) bool {
	names := func(s, other *statement) bool {
		return len(s.nouns) > 0 && !slices.ContainsFunc(s.nouns, func(noun *term) bool { return nearest(noun, other.gist) < 1 })
	}
	return likeness >= alike || likeness >= passing && (names(a, b) || names(b, a))
}

// language returns the language that a statement is chiefly about, if any.
func (s *statement) language() *term {
	var (
		chief  *term
		weight float32 = 0.2
	)
	for i, word := range s.gist.words {
		if word.language && s.gist.weights[i] > weight {
			chief, weight = word, s.gist.weights[i]
		}
	}
	return chief
}

func (s *statement) isAbout(language *term) bool {
	own := s.language()
	return own != nil && own.text == language.text
}

func (p pairing) otherLanguage() bool {
	sought := p.wish.language()
	if sought == nil || sought.text == "english" || nearest(sought, p.evidence...) == 1 {
		return false
	}
	return p.by.gist != nil && p.by.language() != nil
}

// otherDiscipline reports whether one sport or instrument is sought, and the
// candidate names only others.
func (p pairing) otherDiscipline() bool {
	if !p.wish.exacting {
		return false
	}
	theirs := p.provider.supply
	if p.wish.side == intent.Peer {
		theirs = p.provider.wants
	}
	var named []string
	for _, s := range theirs {
		named = append(named, s.disciplines...)
	}
	sought := func(discipline string) bool { return slices.Contains(p.wish.disciplines, discipline) }
	if slices.ContainsFunc(named, sought) || slices.ContainsFunc(p.by.disciplines, sought) {
		return false
	}
	if p.wish.side == intent.Peer && !p.by.side.Wants() {
		return len(named) > 0
	}
	// Only the statements that fit count against them: a "music teacher" may play golf.
	return len(p.by.disciplines) > 0 || len(p.theirs().disciplines) > 0
}

// servesThatKind reports whether a kind of person is sought, and the candidate
// only places such people, sells to them or works for them.
func (p pairing) servesThatKind() bool {
	if !p.wish.person {
		return false
	}
	if p.by.broker && !p.wish.broker {
		return true
	}
	head, serves := p.wish.head(), false
	for _, s := range p.provider.supply {
		if s.gist == nil {
			continue
		}
		if len(s.served) == 0 && len(p.provider.supply) > fewPieces {
			continue
		}
		for _, word := range s.gist.words {
			if !slices.Contains(s.served, word) && word.likeness(head) >= synonym {
				return false
			}
			serves = serves || word.stem == head.stem
		}
	}
	return serves
}

// otherSpeciality returns what to take off when the candidate has the sought
// title and nothing of the rest: a family lawyer, for a patent lawyer.
func (p pairing) otherSpeciality() float32 {
	head := p.wish.head()
	if p.by.prose || !p.wish.person || p.wish.side != intent.Seeks || len(p.wish.kinds) == 0 || nearest(head, p.evidence...) < synonym {
		return 0
	}
	var covered float32
	for _, kind := range p.wish.kinds {
		covered = max(covered, nearest(kind, p.evidence...))
	}
	// Someone who is plainly a "lawyer" may yet do patents.
	specialist := slices.ContainsFunc(p.provider.supply, func(s *statement) bool {
		return len(s.kinds) > 0 && s.head().likeness(head) >= synonym
	})
	if !specialist {
		return max(0, 0.6-covered) / 3
	}
	if covered >= synonym {
		return 0
	}
	return 0.7*(synonym-covered) + max(0, -p.wish.trade.agreement(p.provider.trade, 0.95))
}
