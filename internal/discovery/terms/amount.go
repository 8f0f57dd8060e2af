package terms

import (
	"cmp"
	"strings"
)

// cue is what the words around an amount say of it.
type cue uint8

const (
	isMoney    cue = 1 << iota // a word that only money takes: "budget"
	mayBeMoney                 // a word that measurements take too: "rate"
	isOwn                      // "my rate"
	isCeiling
	isFloor
	isBudget // what the writer spends, which is never their price
	isRaise
	isCheque
)

type cuePhrases struct {
	phraseSet
	cue cue
	per Unit
}

var (
	cuesBefore = []cuePhrases{
		{phrases("budget|budgets|budgeted, can|could|will|can't|cannot pay|spend|afford|offer|manage, can|could only|just pay|spend|afford|manage, can|could stretch|go to, happy|willing|able|prepared to pay|spend"), isMoney | isBudget, ""},
		{phrases("fee|fees|price|prices|priced|pricing|salary|stipend|compensation|retainer|honorarium|wage|rent|ctc"), isMoney, ""},
		{phrases("rate|rates|cost|costs|charge|charges|charging|pay|pays|paying|paid|asking, engagement|engagements size?, minimum|min project|order|spend size|value?"), mayBeMoney, ""},
		{phrases("day|daily rate|rates|fee"), isMoney, Day},
		{phrases("hourly rate|rates|fee?"), isMoney, Hour},
		{phrases("weekly rate|fee|budget"), isMoney, Week},
		{phrases("monthly rate|fee|budget|retainer|salary"), isMoney, Month},
		{phrases("annual|yearly fee|budget|salary"), isMoney, Year},
		{phrases("total, flat, fixed"), 0, Total},
		{phrases("raising|raise, seed|bridge|angel round, pre? seed, series a|b|c round?, loan|grant|funding|investment"), isMoney | isRaise, Round},
		{phrases("cheque|cheques|check|checks size|sizes?, ticket size|sizes, minimum|min investment|ticket, lead|leads|leading rounds, invest|invests|investing|investments|loans|grants"), isMoney | isCheque, Round},
		{phrases("up to, upto, under, below, max, maximum, at most, less than, no|not more than, not|nothing over|above, capped|cap, within, <"), isCeiling, ""},
		{phrases("from, start|starts|starting at|from?, min, minimum, at least, no|not less than, not|nothing under|below, upwards of, over, above, more than, >"), isFloor, ""},
		{phrases("my|our|i|we|i'm|we're"), isOwn, ""},
		{phrases("is|are|of|at|a|an|:|=|~|about|around|approx|approximately|roughly|between|only|just|typically|usually|have|got|for|with|range"), 0, ""},
	}
	cuesAfter = []cuePhrases{
		{phrases("budget, to spend"), isMoney | isBudget, ""},
		{phrases("fee|salary|stipend|retainer"), isMoney, ""},
		{phrases("in|of? pre? seed round|funding?, in|of? round|raise|loan|grant|funding|investment, series a|b|c round?"), isRaise, Round},
		{phrases("first? cheque|cheques|check|checks, tickets"), isMoney | isCheque, Round},
		{phrases("max|maximum|tops, at most, or less|under|below"), isCeiling, ""},
		{phrases("min|minimum order|spend|engagement|project|charge|booking|fee"), isMoney | isFloor, ""},
		{phrases("package|packages|programme|program|course"), 0, Total},
		{phrases("+, min|minimum, and|or up|above|more|over, upwards"), isFloor, ""},
		{phrases("in? total, all in, overall, flat|fixed rate|fee|price?, one off, per|a|/ project|job, for the whole|entire? project|job"), 0, Total},
		{phrases("per|an|a|/|p hour|hr|h, hourly, ph, p / h|hr"), 0, Hour},
		{phrases("per|a|/|each session|lesson|class|visit|appointment|consultation|call|walk"), 0, Session},
		{phrases("per|a|/ day|night|d, daily, day rate, pd, per diem, p / d"), 0, Day},
		{phrases("per|a|/ week|wk, weekly, pw, p / w"), 0, Week},
		{phrases("per|a|/ month|mo|mth|m, monthly, pcm, pm, p / m"), 0, Month},
		{phrases("per|a|/ year|yr|annum, annually, yearly, pa, p / a"), 0, Year},
		{phrases("per|a|/ head|person|guest, pp"), 0, "head"},
		{phrases("per|a|/ item|piece|unit, each, apiece"), 0, "item"},
		{phrases("+|plus|incl|including|inc|ex|excl vat|gst|tax|expenses|equity, or so, ish, negotiable, ono, obo, gross, net"), 0, ""},
	}

	// An amount beside these nouns, or after these verbs, describes something.
	describingNouns = words(`arr mrr revenue revenues turnover sales profit profits valuation worth aum gmv
		ebitda assets management savings debt debts portfolio fund market exit income losses damages pipeline
		spend spending deal deals quota raised saved prize`)
	describingVerbs = words(`raised managed managing manage oversaw oversee overseeing ran led sold exited acquired
		saved save saving saves grew grow growing scaled scale generated generating closed secured won lost
		earned earn earning earns made making doing valued delivered handled administered owe owed owes
		quoted charged reach reached hit spent invested received awarded funded backed responsible cut reduced reduce currently`)
	organisations = words("businesses companies startups firms brands charities nonprofits organisations organizations")
	livingOn      = phrases("live|lives|living|survive|surviving on")
	rangeWords    = words("- to and")
)

// "Businesses under £500k" gives their size, and "businesses from £500" a price.
const smallestTurnover = 1e5

// statedAmount is an amount together with the cues around it.
type statedAmount struct {
	Money
	cues       cue
	certain    bool
	start, end int // the whole phrase
	first      int // the first token of the figure
	denial     int // where a denial that governs the phrase starts, or else start
}

func (s *sentence) readMoney(money *Money) {
	for i := 0; i < len(s.tokens); i++ {
		if s.at(i).kind != digits && s.at(i+1).kind != digits && s.word(i+1) != "$" {
			continue
		}
		a, ok := s.amountAt(i)
		if !ok {
			continue
		}
		if s.isTerm(a) {
			a.Quote = s.quote(a.denial, a.end)
			money.add(a.bounded())
			s.takeAmount(a)
		}
		i = a.end - 1
	}
	s.readFree(money)
}

func (s *sentence) amountAt(i int) (statedAmount, bool) {
	low, ok := s.figureAt(i)
	if !ok || low.value == 0 && !low.certain || s.at(i).glued && s.at(i-1).kind == letters && s.at(i).kind == digits {
		return statedAmount{}, false
	}
	high := low
	if joiner := s.word(low.end); rangeWords[joiner] && (joiner != "and" || s.word(i-1) == "between") {
		if f, ok := s.figureAt(low.end + 1); ok {
			if low.multiplier == 1 && low.value <= f.value {
				low.multiplier = f.multiplier // "100-300k"
			}
			if f.amount() >= low.amount() {
				high = f
			}
		}
	}
	a := statedAmount{
		Money:   Money{Low: low.amount(), High: high.amount(), Currency: cmp.Or(high.currency, low.currency)},
		certain: low.certain || high.certain,
		start:   i, first: i, end: high.end,
	}
	if s.word(a.end-1) == "lpa" {
		a.Per, a.certain = Year, true
	}
	s.readCuesAfter(&a)
	s.readCuesBefore(&a)
	a.denial = a.start
	s.turnRound(&a)
	return a, true
}

func (s *sentence) readCuesAfter(a *statedAmount) {
	for range reach {
		best, end := cuePhrases{}, a.end
		for _, c := range cuesAfter {
			if e := s.skip(a.end, c.phraseSet); e > end {
				best, end = c, e
			}
		}
		if end == a.end && a.Per == "" && s.namesUnit(end) {
			best.per, end = Unit(strings.TrimSuffix(s.word(end+1), "s")), end+2
		}
		if end == a.end {
			return
		}
		a.cues, a.Per, a.end = a.cues|best.cue, cmp.Or(a.Per, best.per), end
	}
}

// namesUnit recognises "per video" and "an episode".
func (s *sentence) namesUnit(i int) bool {
	switch s.word(i) {
	case "per", "/":
		return s.at(i+1).kind != symbol
	case "a", "an":
		return s.at(i+1).kind == letters && s.endsPhrase(i+2)
	}
	return false
}

// turnRound makes a ceiling of "can't go above $500", and a floor of "I don't
// take projects under $10k".
func (s *sentence) turnRound(a *statedAmount) {
	bound := a.cues & (isCeiling | isFloor)
	if bound != isCeiling && bound != isFloor {
		return
	}
	denial := s.earlier(a.first, refusals)
	if denial < 0 || s.earlier(a.first, newThought) > denial || s.earlier(a.first, comparing) < denial {
		return
	}
	if (s.word(denial) == "no" || s.word(denial) == "not") && denial >= a.start {
		return // "no more than" is a ceiling already
	}
	a.cues ^= isCeiling | isFloor
	a.denial = min(a.start, denial)
}

var (
	refusals  = words("can't cant cannot don't dont won't wont never no not")
	comparing = words("over above more under below less")
)

func (s *sentence) readCuesBefore(a *statedAmount) {
	for range reach {
		best, start := cuePhrases{}, a.start
		for _, c := range cuesBefore {
			if b := s.skipBack(a.start, c.phraseSet); b < start {
				best, start = c, b
			}
		}
		if start == a.start || s.at(a.start-1).taken {
			return
		}
		if strings.HasPrefix(s.word(start), "min") {
			best.cue |= isFloor
		}
		a.cues, a.Per, a.start = a.cues|best.cue, cmp.Or(a.Per, best.per), start
	}
}

// isTerm tells a price or a budget from a number that describes something.
func (s *sentence) isTerm(a statedAmount) bool {
	const largestPrice, largestBarePrice, smallestRound, smallestRent = 1e6, 1e5, 1e3, 100
	named := a.cues&(isMoney|mayBeMoney) != 0
	dollars := a.Low * dollarsPer[a.Currency]
	complete := s.endsPhrase(a.end) || s.word(a.end) == "including"
	switch {
	case s.describes(a), s.at(a.end).hyphen: // "$60 per hour-long episode"
		return false
	case a.Per == Round:
		asked := a.cues&isMoney != 0 || s.hasEarlier(a.first, seeking) || s.word(a.start) == "for" && a.cues&isOwn != 0
		return asked && a.Low >= smallestRound && (a.certain || complete)
	case !a.certain:
		own := a.cues&isOwn != 0 || s.breaksClause(a.start-1) && a.Low >= 1
		priced := a.Currency != "" && (hoursIn[a.Per] > 0 && a.Per != Week && a.Per != Month || a.cues&isFloor != 0 && a.Currency != "GBP")
		rent := s.breaksClause(a.start-1) && (a.Per == Week || a.Per == Month) && a.Low >= smallestRent // "…, 2,100 a month"
		return complete && (a.cues&isMoney != 0 || rent || named && own || priced)
	case named:
		return dollars < largestPrice || a.cues&isBudget != 0
	case (s.word(a.start) == "is" || s.word(a.start) == "are") && a.Per == "" && a.start > 0 && !s.isDealSubject(a.start-1):
		return false // "our churn is $2k"
	case a.Per != "":
		return dollars < largestPrice
	case a.cues&(isCeiling|isFloor) != 0:
		return complete && dollars < largestPrice
	}
	return complete && dollars < largestBarePrice && s.word(a.first-1) != "of" && s.word(a.first-1) != "to"
}

func (s *sentence) describes(a statedAmount) bool {
	next := a.end
	if w := s.word(next); w == "in" || w == "of" || w == "under" {
		next++
	}
	if s.word(next) == "annual" || s.word(next) == "recurring" {
		next++
	}
	if describingNouns[s.word(next)] {
		return true
	}
	// "Our app costs $5 a month and we need a marketer" prices something else.
	if a.cues&isBudget == 0 && a.Per != Round && s.word(a.end) == "and" && s.hasLater(a.end, seeking) && !s.hasEarlier(a.start, seeking) {
		return true
	}
	if organisations[s.word(a.start-1)] && a.Per != Round && a.Low*dollarsPer[a.Currency] >= smallestTurnover ||
		s.endsAt(a.start, livingOn) {
		return true
	}
	// "Debt advice, fee $80" and "Managed IT at $90 an hour" are still prices.
	byTheHour := hoursIn[a.Per] > 0 && hoursIn[a.Per] <= hoursIn[Day]
	if describingNouns[s.word(a.start-1)] && a.cues&(isOwn|isBudget|isCheque|isRaise) == 0 && !byTheHour {
		return true
	}
	verb := s.earlier(a.start, describingVerbs)
	afresh := verb < s.earlier(a.start, seeking) && verb < a.start-1 || a.cues&isOwn != 0 ||
		a.cues&isMoney != 0 && (s.word(a.start-1) == "and" || s.word(a.start-1) == "now") ||
		s.word(verb) == "currently" && a.cues&isMoney != 0
	purpose := s.word(verb-1) == "to" && a.cues&(isBudget|isRaise) != 0 && verb < a.start-1
	return verb >= 0 && !afresh && !purpose && (!byTheHour || verb == a.start-1)
}

// bounded opens the ends that the cues leave open. A round has no floor and a
// cheque no ceiling, because several cheques make a round.
func (a statedAmount) bounded() Money {
	m, single := a.Money, a.Low == a.High
	switch {
	case a.cues&isCheque != 0 && a.cues&isCeiling != 0, a.cues&(isRaise|isCheque|isFloor) == isRaise|isFloor && single:
		m.Low, m.High = 0, 0
	case a.cues&isCheque != 0, single && a.cues&(isFloor|isCeiling) == isFloor:
		m.High = 0
	case a.cues&isRaise != 0, single && a.cues&(isCeiling|isBudget) != 0:
		m.Low = 0
	}
	return m
}

// takeAmount leaves "raising" and "cheques" in the text, since they say what it is about.
func (s *sentence) takeAmount(a statedAmount) {
	if a.Per != Round {
		s.take(a.start, a.end)
		return
	}
	for i := a.start; i < a.end; i++ {
		if !roundWords[s.word(i)] && (s.word(i-1) != "series") {
			s.take(i, i+1)
		}
	}
}

var roundWords = words(`i i'm we we're are our my raising raise pre seed bridge angel series round loan loans grant grants
	funding investment investments invest invests investing first cheque cheques check checks ticket`)
