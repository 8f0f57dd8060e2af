package opportunity

import (
	"cmp"
	"slices"
)

const (
	// Strong is the score from which a pair is worth trying even when a far
	// better candidate exists and has no place left.
	Strong = 70
	// outshone is how far below an intent's best candidate a weaker one is
	// taken for a near miss and not a second best.
	outshone = 12
	// excellent is the score from which an intent gets a further introduction.
	excellent = 80
	// misplaced is how far below a provider's own best match a weaker one is dropped.
	misplaced = 24
)

// Plan chooses which latent opportunities to negotiate, given those already
// begun, each network's cap and the room that people have set.
//
// Everyone's first introduction comes before anyone's second. Then an intent
// may get further candidates who are excellent and offered it, but these never take
// a person's last place, which stays free for an intent that has nobody.
// An intent with room gets as many as that, and takes none of its person's places.
// What an introducer has approved goes first, whatever its score, and has a set of places of its own.
func Plan(latent, begun []Opportunity, caps map[string]int, rooms Rooms) []Opportunity {
	p := planner{
		rooms: rooms, filled: map[string]int{},
		load: map[seat]int{}, paired: map[pair]bool{}, served: map[string]bool{},
		best: map[string]float64{}, suits: map[string]float64{}, refused: map[pair]bool{},
	}
	for _, o := range begun {
		switch {
		case o.placed():
			p.take(o)
		case o.Status == Accepted: // it takes room, and no place
			p.fill(o)
			p.paired[pairOf(o.Seeker, o.Provider)], p.served[o.SeekerIntent] = true, true
			if o.Relation == Peers {
				p.served[o.ProviderIntent] = true
			}
		case o.Introducer == "":
			p.refused[pairOf(o.SeekerIntent, o.ProviderIntent)] = true
		}
	}
	// Two peers find each other, and one refusal answers both finds.
	latent = slices.DeleteFunc(slices.Clone(latent), func(o Opportunity) bool {
		return o.Relation == Peers && p.refused[pairOf(o.SeekerIntent, o.ProviderIntent)]
	})
	slices.SortFunc(latent, func(a, b Opportunity) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Draw, b.Draw))
	})
	latent = slices.DeleteFunc(latent, func(o Opportunity) bool {
		if o.Introducer != "" && !p.paired[o.people()] && p.fits(o, caps[o.Network]) {
			p.choose(o)
		}
		return o.Introducer != ""
	})
	for _, o := range latent {
		p.note(o)
	}

	for round := 1; len(latent) > 0; round++ {
		latent = slices.DeleteFunc(latent, func(o Opportunity) bool { return p.offerFirst(o, round, caps[o.Network]) })
	}
	for _, o := range p.spare {
		limit, good := caps[o.Network]-1, o.Score >= excellent && o.ProviderIntent != ""
		if _, asked := rooms.Size[o.SeekerIntent]; asked {
			limit, good = caps[o.Network], !p.nearMiss(o)
		}
		if good && !p.paired[pairOf(o.Seeker, o.Provider)] && p.fits(o, limit) {
			p.choose(o)
		}
	}
	return p.chosen
}

type (
	seat struct {
		network, person string
		introduced      bool
	}
	pair [2]string
)

func (o Opportunity) seat(person string) seat { return seat{o.Network, person, o.Introducer != ""} }

func pairOf(a, b string) pair { return pair{min(a, b), max(a, b)} }

type planner struct {
	rooms   Rooms
	filled  map[string]int // how much of each intent's room is taken
	load    map[seat]int
	paired  map[pair]bool      // people who are being introduced, or have been
	refused map[pair]bool      // intents whose agents failed to agree
	served  map[string]bool    // intents that have somebody
	best    map[string]float64 // each intent's top score
	suits   map[string]float64 // each provider's
	spare   []Opportunity      // candidates for intents that have somebody
	chosen  []Opportunity
}

// offerFirst tries o as its intent's first introduction. It reports false if
// the seeker must wait for a later round.
func (p *planner) offerFirst(o Opportunity, round, limit int) (settled bool) {
	switch {
	case p.served[o.SeekerIntent]:
		p.spare = append(p.spare, o)
	case p.nearMiss(o):
	case p.load[o.seat(o.Seeker)] >= round:
		return false
	case p.paired[pairOf(o.Seeker, o.Provider)]:
		p.served[o.SeekerIntent] = true // they meet already, over something else
	case p.fits(o, limit):
		p.choose(o)
	}
	return true
}

func (p *planner) nearMiss(o Opportunity) bool {
	return o.Score < Strong && o.Score < max(p.best[o.SeekerIntent]-outshone, p.suits[o.Provider]-misplaced)
}

func (p *planner) fits(o Opportunity, limit int) bool {
	for _, person := range []string{o.Seeker, o.Provider} {
		intents := p.rooms.under(o, person)
		if len(intents) == 0 && p.load[o.seat(person)] >= limit ||
			slices.ContainsFunc(intents, func(id string) bool { return p.filled[id] >= p.rooms.Size[id] }) {
			return false
		}
	}
	return true
}

func (p *planner) fill(o Opportunity) {
	for _, id := range p.rooms.taken(o) {
		p.filled[id]++
	}
}

func (p *planner) choose(o Opportunity) {
	p.take(o)
	p.chosen = append(p.chosen, o)
}

func (p *planner) take(o Opportunity) {
	for _, person := range []string{o.Seeker, o.Provider} {
		if len(p.rooms.under(o, person)) == 0 {
			p.load[o.seat(person)]++
		}
	}
	p.fill(o)
	p.paired[pairOf(o.Seeker, o.Provider)] = true
	if !o.ByHand() {
		p.served[o.SeekerIntent] = true
		p.note(o)
	}
}

func (p *planner) note(o Opportunity) {
	p.best[o.SeekerIntent] = max(p.best[o.SeekerIntent], o.Score)
	p.suits[o.Provider] = max(p.suits[o.Provider], o.Score)
}
