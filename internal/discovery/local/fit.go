package local

import (
	"slices"

	"parley/internal/discovery/intent"
)

// fit is how well a person meets a wish, before any rule. Strengths are on the
// scale of the encoder's cosines.
type fit struct {
	strength float32
	// by is the statement that meets the wish best, and likeness how well.
	by       *statement
	likeness float32
	// offer is the offer that fits, if one does; it may be by.
	offer *statement
	// evidence is what the wish was compared with, word by word.
	evidence []*piece
}

const (
	// fewPieces is the most evidence that tells of one trade. Beyond it, a
	// person's statements are weighed one by one.
	fewPieces = 5
	// alike is the likeness from which two wishes are for the same thing.
	alike = 0.55
	// bioAlone is what a fit loses for resting on no offer.
	bioAlone = 0.08
	// usualVagueness is that of a middling wish and a middling person together.
	usualVagueness = 0.55
	// These are the likenesses of the mirrors of a middling wrong candidate.
	usualTrades, usualPastimes = 0.6, 0.8
)

// meets returns the likeness of a wish to what a statement shows of its writer.
func meets(wish, s *statement) float32 {
	likeness := wish.likeness(s.gist)
	if s.audience {
		likeness *= 0.85
	}
	if s.backs {
		likeness = max(likeness, wish.likeness(s.past))
	}
	if wish.commentary || wish.prose {
		likeness = max(likeness, wish.likeness(s.topic))
	}
	return likeness
}

// likeness goes by the whole of a wish, or by its focus if that comes closer.
func (s *statement) likeness(p *piece) float32 {
	whole := s.gist.likeness(p)
	if s.focus == nil {
		return whole
	}
	return max(whole, (whole+s.focus.likeness(p))/2)
}

// supplyFit compares a wish with what the provider is, does and offers.
func supplyFit(wish *statement, seeker, provider *dossier) fit {
	var (
		f     fit
		top   [3]float32
		offer float32
	)
	for _, s := range provider.supply {
		likeness := meets(wish, s)
		if f.by == nil || likeness > f.likeness {
			f.by, f.likeness = s, likeness
		}
		if s.side == intent.Offers && likeness > offer {
			f.offer, offer = s, likeness
		}
		top = [3]float32{max(top[0], likeness), max(top[1], min(top[0], likeness)), max(top[2], min(top[1], likeness))}
	}
	if f.by == nil {
		return f
	}
	if f.offer == nil || offer < f.likeness/2 {
		// "Looking for clients" offers whatever the bio says.
		f.offer = nil
		if i := slices.IndexFunc(provider.supply, func(s *statement) bool { return s.audience }); i >= 0 {
			f.offer = provider.supply[i]
		}
	}
	f.evidence = provider.evidence
	if len(f.evidence) > fewPieces {
		f.evidence = []*piece{f.by.gist}
	}

	whole := cosine(wish.gist.vector, provider.whole)
	if wish.prose || f.by.prose {
		// Depth counts: three abstracts on a topic beat one. The best still
		// counts most, so that one fitting paragraph in twenty is enough.
		depth := max(whole, (top[0]+top[1]+top[2])/3)
		f.strength = 0.7*f.likeness + 0.3*depth + 0.3*wish.gist.sharedStems(f.by.indexed()) - 0.03
		if !f.by.prose && f.offer == nil {
			f.strength -= bioAlone
		}
		return f
	}
	if wish.gist.vector == nil {
		// Keywords alone: about a third of a wish's words make a match.
		f.strength = 0.3*f.likeness + 0.8*wish.gist.coveredBy(f.evidence...)
		return f
	}
	// What else someone wants tells of their trade ("couples getting married"),
	// unless it is the very thing sought.
	together := max(f.likeness, whole)
	if _, likeness := closestWish(wish, provider); likeness < alike || complements(wish, provider) {
		together = max(together, cosine(wish.gist.vector, provider.all))
	}
	f.strength = 0.45*together + 0.25*f.likeness + 0.2*max(whole, 0.8*f.likeness) + 0.1*wish.gist.coveredBy(f.evidence...)
	if seeker.self != nil && provider.all != nil {
		// A shared field breaks ties. Strangers' bios have a cosine of about 0.15.
		f.strength += 0.25 * (min(cosine(seeker.self, provider.all), 0.45) - 0.15)
	}
	f.strength += 0.35 * max(wish.trade.agreement(provider.trade, usualTrades), wish.trade.agreement(f.by.trade, usualTrades))
	f.strength -= 0.2 * (wish.trade.vagueness + provider.trade.vagueness - usualVagueness)
	if f.offer == nil && (provider.offers || len(provider.wants) > 0) {
		f.strength -= bioAlone // only a bio fits, and they came for something else
	}
	return f
}

// peerFit compares a wish for company with the other person's wishes.
func peerFit(wish *statement, other *dossier) fit {
	var f fit
	for _, s := range other.wants {
		if s.prose {
			continue
		}
		likeness := wish.likeness(s.gist)
		strength := 0.6*likeness + 0.2*wish.gist.coveredBy(s.gist) + 0.2*s.gist.coveredBy(wish.gist)
		if wish.gist.vector != nil {
			// To the encoder alone, chess is as like tennis as running is like jogging.
			strength += 0.7*wish.pastime.agreement(s.pastime, usualPastimes) - 0.12
		}
		if s.side != intent.Peer {
			strength -= 0.15
		}
		if strength > f.strength {
			f = fit{strength: strength, by: s, likeness: likeness, offer: s, evidence: []*piece{s.gist}}
		}
	}
	return f
}

// bestFit returns the better of the ways in which the provider could meet a wish.
func bestFit(wish *statement, seeker, provider *dossier) fit {
	f := supplyFit(wish, seeker, provider)
	if wish.side == intent.Peer {
		f.strength -= 0.08 // a teacher of it is not quite company for it
		if peer := peerFit(wish, provider); peer.by != nil && (peer.strength > f.strength || peer.by.side == intent.Peer && peer.strength >= passing) {
			peer.strength = max(peer.strength, f.strength)
			return peer
		}
	}
	return f
}

// closestWish returns the request of the other person's that is most like wish.
func closestWish(wish *statement, other *dossier) (closest *statement, likeness float32) {
	for _, s := range other.wants {
		if own := max(wish.likeness(s.gist), s.likeness(wish.gist)); s.side == intent.Seeks && own > likeness {
			closest, likeness = s, own
		}
	}
	return closest, likeness
}

// complements reports whether both seek an ally, and the other is the kind that
// the wish names: an engineer who wants a business co-founder is a technical one.
func complements(wish *statement, other *dossier) bool {
	if !wish.ally {
		return false
	}
	theirs, _ := closestWish(wish, other)
	if theirs == nil || !theirs.ally {
		return false
	}
	kinds := wish.nouns[:len(wish.nouns)-1]
	if len(kinds) == 0 && len(theirs.nouns) == 1 {
		kinds = wish.gist.words // "a co-founder who can sell"
	}
	return slices.ContainsFunc(kinds, func(kind *term) bool {
		opposite := slices.ContainsFunc(theirs.nouns, func(t *term) bool { return t.text == "non-"+kind.text || kind.text == "non-"+t.text })
		return opposite || nearest(kind, other.evidence...) > nearest(kind, theirs.gist)
	})
}
