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
		{phrases("budget|budgets|budgeted, can|could|will pay|spend|afford|offer, happy|willing|able|prepared to pay|spend"), isMoney | isBudget, ""},
		{phrases("fee|fees|price|prices|priced|pricing|salary|stipend|compensation|retainer|honorarium|wage|rent|ctc"), isMoney, ""},
		{phrases("rate|rates|cost|costs|charge|charges|charging|pay|pays|paying|paid|asking, engagement|engagements size?, minimum|min project|order|spend size|value?"), mayBeMoney, ""},
		{phrases("day|daily rate|rates|fee"), isMoney, Day},
		{phrases("hourly rate|rates|fee?"), isMoney, Hour},
		{phrases("weekly rate|fee|budget"), isMoney, Week},
		{phrases("monthly rate|fee|budget|retainer|salary"), isMoney, Month},
		{phrases("annual|yearly fee|budget|salary"), isMoney, Year},
		{phrases("total, flat, fixed"), 0, Total},
		{phrases("raising|raise, seed|bridge|angel round, pre? seed, series a|b|c round?, loan|grant|funding|investment"), isMoney | isRaise, Round},
		{phrases("cheque|cheques|check|checks size|sizes?, ticket size|sizes, invest|invests|investing|investments|loans|grants"), isMoney | isCheque, Round},
		{phrases("up to, upto, under, below, max, maximum, at most, less than, no|not more than, not|nothing over|above, capped|cap, within, <"), isCeiling, ""},
		{phrases("from, start|starts|starting at|from?, min, minimum, at least, no|not less than, not|nothing under|below, upwards of, over, above, more than, >"), isFloor, ""},
		{phrases("my|our|i|we|i'm|we're"), isOwn, ""},
		{phrases("is|are|of|at|a|an|:|=|~|about|around|approx|approximately|roughly|between|only|just|typically|usually|have|got|for|with|range"), 0, ""},
	}
	cuesAfter = []cuePhrases{
		{phrases("budget, to spend"), isMoney | isBudget, ""},
		{phrases("fee|salary|stipend|retainer"), isMoney, ""},
		{phrases("in|of? pre? seed round|funding?, in|of? round|raise|loan|grant|funding|investment, series a|b|c round?"), isRaise, Round},
		{phrases("first? cheque|cheques|check|checks"), isMoney | isCheque, Round},
		{phrases("max|maximum|tops, at most, or less|under|below"), isCeiling, ""},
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
		{phrases("a word"), 0, "word"},
		{phrases("+|plus|incl|including|inc|ex|excl vat|gst|tax|expenses|equity, or so, ish, negotiable, ono, obo, gross, net"), 0, ""},
	}

	// An amount beside these nouns, or after these verbs, describes something.
	describingNouns = words(`arr mrr revenue revenues turnover sales profit profits valuation worth aum gmv
		ebitda assets management savings debt debts portfolio fund market exit income losses damages pipeline
		spend spending deal deals quota raised saved prize`)
	describingVerbs = words(`raised managed managing manage oversaw oversee overseeing ran led sold exited acquired
		saved save saving saves grew grow growing scaled scale generated generating closed secured won lost
		earned earn earning earns made making doing valued delivered handled administered owe owed owes
		reach reached hit spent invested received awarded funded backed responsible cut reduced reduce currently`)
	rangeWords = words("- to and")
)

// statedAmount is an amount together with the cues around it.
type statedAmount struct {
	Money
	cues       cue
	certain    bool
	start, end int // the whole phrase
	first      int // the first token of the figure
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
			a.Quote = s.quote(a.start, a.end)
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
		if end == a.end && a.Per == "" && (s.word(end) == "per" || s.word(end) == "/") && s.at(end+1).kind != symbol {
			best.per, end = Unit(strings.TrimSuffix(s.word(end+1), "s")), end+2
		}
		if end == a.end {
			return
		}
		a.cues, a.Per, a.end = a.cues|best.cue, cmp.Or(a.Per, best.per), end
	}
}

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
	const largestPrice, largestBarePrice, smallestRound = 1e6, 1e5, 1e3
	named := a.cues&(isMoney|mayBeMoney) != 0
	dollars := a.Low * dollarsPer[a.Currency]
	complete := s.endsPhrase(a.end) && !s.at(a.end).hyphen
	switch {
	case s.describes(a):
		return false
	case a.Per == Round:
		asked := a.cues&isMoney != 0 || s.hasEarlier(a.first, seeking)
		return asked && a.Low >= smallestRound && (a.certain || complete)
	case !a.certain:
		own := a.cues&isOwn != 0 || s.breaksClause(a.start-1) && a.Low >= 1
		priced := a.Currency != "" && (hoursIn[a.Per] > 0 && a.Per != Week && a.Per != Month || a.cues&isFloor != 0 && a.Currency != "GBP")
		return complete && (a.cues&isMoney != 0 || named && own || priced)
	case named:
		return true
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
	case a.cues&isCheque != 0 && a.cues&isCeiling != 0:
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
