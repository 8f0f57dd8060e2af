package terms

var (
	freePhrases = phrases(`for free, free of charge, at? no cost|charge, no fee|fees, pro bono, gratis,
		no|zero budget|pay, without pay|payment, can't|cannot|cant afford? to? pay, can not pay, unable to pay,
		not able to pay, don't|dont have a|any budget|money, no money to pay|spend, equity only,
		for equity only, sweat equity, on? a? volunteer|voluntary basis, as a volunteer`)
	unpaidWords = phrases("unpaid, not paid, voluntary, volunteering")
	paidPhrases = phrases(`paid work|gigs|projects|roles|jobs|opportunities|engagements? only, only paid,
		must be paid, paid work|gig|gigs|role|position|job|internship|opportunity, this|it is paid,
		will|can pay, happy|willing to pay, no freebies`)
	flexiblePhrases = phrases(`on? a? sliding scale, no win no fee, pay what|as you can|want|like|wish|feel, by donation, donation based,
		paid or|and|/ unpaid|volunteer|voluntary|free|not, unpaid|volunteer|voluntary|free or|and|/ paid,
		free or cheap|affordable|inexpensive, free or low cost, cheap|cost or free`)

	// "Free" is a price only after one of these, or first in its clause.
	beforeFree = phrases(`it's|its|is|completely|totally|entirely|always|offer|offering|offers|give|giving|provide|providing,
		lessons|sessions|classes|services|calls|they are, for|need|want|seeking|offer|offering|with a|some?, a,
		lesson|session|class|consultation|call|hour`)
	freeThings    = words("review reviews audit audits feedback")
	tasters       = words("trial intro introductory taster first initial discovery")
	others        = words("who that people others them")
	notAPrice     = phrases("to|on|in|at|from|after|before|of|most|all|every|this|next|until|during|time, for a|an|coffee|lunch|drinks")
	volunteerJobs = words(`coordinator coordinators coordination manager managers management recruitment recruiter
		training programme program programs programmes engagement experience leader director
		scheduling database firefighter`)
	beforeVolunteer = phrases("happy|like|want|willing|keen|love|looking|available|glad to, i|we can|will?")
)

// readFree reads what is said about payment without a figure.
func (s *sentence) readFree(money *Money) {
	for i := 0; i < len(s.tokens); i++ {
		if s.at(i).taken || s.at(i).hyphen {
			continue
		}
		start, keep := i, false
		var end int
		if end = s.skip(i, flexiblePhrases); end > i && s.describesService(end) {
			money.Flexible = true
		} else if end = s.skip(i, paidPhrases); end > i && s.endsPhrase(end) {
			if _, _, denied := s.negated(i, end); denied || s.hasEarlier(i, others) {
				continue
			}
			money.Paid, keep = true, services[s.word(end-1)]
		} else if end, keep = s.freeAt(i); end > i && !s.isTaster(i, end) {
			var denied bool
			start, end, denied = s.negated(i, end)
			money.Paid = money.Paid || denied
			money.Free = money.Free || !denied
			if denied && s.word(end) == "work" {
				end++
			}
			// "Ideally free" leaves room to pay.
			money.Flexible = money.Flexible || !denied && s.wished(start, end)
		} else {
			continue
		}
		money.Quote = addQuote(money.Quote, s.quote(start, end))
		if !keep {
			s.take(start, end)
		}
		i = end - 1
	}
}

// isTaster recognises "first session free", which says nothing of the price.
func (s *sentence) isTaster(start, end int) bool {
	taster := s.earlier(start, tasters)
	return tasters[s.word(end)] || taster >= 0 && taster >= start-3
}

// freeAt returns the end of a phrase that means no payment, or else i. Keep says
// that the phrase also tells what the text is about.
func (s *sentence) freeAt(i int) (end int, keep bool) {
	if end := s.skip(i, freePhrases); end > i && (s.endsPhrase(end) || s.word(i) == "pro" && !s.inTitle(end) && !volunteerJobs[s.word(end)] || s.word(end) == "yet" || s.word(end) == "right") {
		// "Can't pay much" and "people who can't pay their rent" end otherwise.
		if s.word(i-1) != "who" && s.word(i-1) != "with" || s.word(i) == "pro" {
			return end, false
		}
	}
	if end := s.skip(i, unpaidWords); end > i && s.opensPhrase(i) && s.describesService(end) {
		if s.word(i) != "volunteering" || s.word(end) != "at" && (s.breaksClause(i-1) || speaker[s.word(i-1)]) {
			return end, s.word(i) == "volunteering"
		}
	}
	switch s.word(i) {
	case "free":
		if s.isFreePrice(i) {
			return i + 1, false
		}
	case "volunteer", "volunteers":
		asked := s.breaksClause(i-1) || i == 1 && s.word(0) == "a" || s.endsAt(i, asksFor) || s.endsAt(i, beforeVolunteer)
		_, _, denied := s.negated(i, i+1)
		if (asked || denied && services[s.word(i+1)]) && !volunteerJobs[s.word(i+1)] && !s.inTitle(i+1) && s.word(i+1) != "at" {
			return i + 1, true
		}
	}
	return i, false
}

func (s *sentence) isFreePrice(i int) bool {
	opens := s.breaksClause(i-1) || s.endsAt(i, beforeFree) || wishes[s.word(i-1)] ||
		s.word(i-1) == "no" || s.at(i-1).taken || s.word(i-1) == "or"
	if !opens || s.at(i+1).hyphen || s.startsAt(i+1, notAPrice) || s.startsWeekItem(i+1) {
		return false
	}
	return s.describesService(i+1) || freeThings[s.word(i+1)] || s.at(i+1).kind == digits && s.hasLater(i, services)
}
