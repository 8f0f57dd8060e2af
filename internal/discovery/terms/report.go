package terms

import "strings"

var (
	personal = words("i i'm im i'd i'll i've my me you your please")
	dealing  = words(`looking seeking need needed want wanted hiring offer offering anyone someone happy must
		lessons clients`)
	scholarly = words(`study studies paper results findings propose proposed present presents show shows
		showed shown demonstrate analysed analyzed investigate investigated examine examined observed
		measured estimated estimate conducted collected surveyed recruited enrolled compared reported
		associated significant significantly participants respondents cohort sample samples dataset
		prevalence incidence mortality were was respectively median mean abstract ci`)
	authorial = phrases(`we also|then|first|further? study|describe|report|show|propose|present|introduce|consider|evaluate|investigate|examine|estimate|observe|demonstrate|argue|prove|derive|conclude,
		we find that|no, our|this|these approach|method|methods|algorithm|analysis|results|findings|paper|study|article|code,
		results|findings|data|studies show|suggest|indicate|reveal`)

	// These verbs state terms if their subject is the deal: "lessons are online".
	dealVerbs = words("is are costs runs will")
	// These state facts, whatever their subject.
	factVerbs = words(`has have had was were would might remain remains occur occurs affect affects increases
		reduces decreases exceeds varies vary differ differs depend causes contributes outperform outperforms
		rise rises fall falls peak peaks declines lies becomes become suggests indicates reveals supplies
		received receive rely relies tend tends`)
	dealSubjects = words(`it this that who which what there budget rate rates fee fees price prices pricing cost
		pay engagement engagements salary minimum maximum rent project projects package packages course courses programme program
		event party wedding deadline date location team office studio remote online person site hybrid
		am pm time times day days either both anywhere cheque cheques check checks ticket tickets size`)
)

// isReport recognises prose that describes the world, such as an abstract, and
// so sets no terms however many places, sums and dates it has.
func (s *sentence) isReport() bool {
	const short, long = 6, 22
	length, isDealing, isScholarly, isAuthorial, isOurs := 0, false, false, false, false
	for i, t := range s.tokens {
		if personal[t.word] {
			return false
		}
		if t.kind == letters {
			length++
		}
		isDealing = isDealing || dealing[t.word]
		isScholarly = isScholarly || scholarly[t.word]
		isAuthorial = isAuthorial || s.startsAt(i, authorial)
		isOurs = isOurs || t.word == "we" || t.word == "our" || strings.HasPrefix(t.word, "we'")
	}
	if isAuthorial || isDealing {
		return isAuthorial
	}
	start, end := s.longestClause()
	return length > short && isScholarly ||
		!isOurs && (end-start > long || 2*(end-start) > len(s.tokens) && s.statesFact(start, end))
}

func (s *sentence) longestClause() (start, end int) {
	for from, i := 0, 0; i <= len(s.tokens); i++ {
		if s.breaksClause(i) {
			if i-from > end-start {
				start, end = from, i
			}
			from = i + 1
		}
	}
	return start, end
}

// statesFact reports whether a clause has a verb, and a subject other than the
// deal. Notices mostly have no verb: "piano lessons in Leeds, £30 an hour".
func (s *sentence) statesFact(start, end int) bool {
	for i := start + 1; i < end; i++ {
		word, subject := s.word(i), s.word(i-1)
		switch {
		case subject == "who" || subject == "that" || subject == "which" || word == "with":
			return false
		case factVerbs[word] && !functionWords[subject] && !negatives[subject]:
			return true
		case dealVerbs[word]:
			return !s.isDealSubject(i - 1)
		}
	}
	return false
}

func (s *sentence) isDealSubject(i int) bool {
	word := s.word(i)
	_, isMonth := monthNames[word]
	return s.at(i).kind != letters || s.at(i).capital && i > 0 && !determiners[s.word(i-1)] || isMonth || s.startsWeekItem(i) ||
		dealSubjects[word] || services[word] || premises[word] || premises[strings.TrimSuffix(word, "s")] ||
		s.at(i-1).kind != letters && i > 0 && !s.breaksClause(i-1) // the end of "$50/hour"
}
