package terms

var (
	// filler says nothing of what a text is about.
	filler = words(`i i'm im i'd we we're am is are be it it's my our me us a an the and or but either both
		only just also too please must should would will can could do does work works working
		fine ok okay good great best possible available availability free open happy welcome
		prefer preferred preferably ideally required needed need essential mostly mainly usually
		strictly fully all any on in at for to from with if suit suits have has based located
		meet flexible negotiable sorry not no you rate rates price prices location when where
		anytime time times day days hours then otherwise though possibly`)
	joiners = words("and or / & , - either both")
)

// appendSpans adds the sentence's terms to spans. A clause with nothing else to
// say goes whole, along with the comma or brackets that set it off.
func (s *sentence) appendSpans(spans []Span) []Span {
	for start, i := 0, 0; i <= len(s.tokens); i++ {
		if s.breaksClause(i) && !s.at(i).taken {
			s.takeBareClause(start, i)
			start = i + 1
		}
	}
	for i, t := range s.tokens {
		joins := joiners[t.word] && s.at(i-1).taken && s.at(i+1).taken
		switch {
		case !t.taken && !joins:
		case s.at(i - 1).taken:
			spans[len(spans)-1].End = t.End
			s.tokens[i].taken = true
		default:
			spans = append(spans, t.Span)
		}
	}
	return spans
}

func (s *sentence) takeBareClause(start, end int) {
	hasTerm := false
	for _, t := range s.tokens[start:end] {
		if !t.taken && t.kind != symbol && !filler[t.word] {
			return
		}
		hasTerm = hasTerm || t.taken
	}
	if !hasTerm {
		return
	}
	if closer := s.word(end); closer == ")" || closer == "]" || start == 0 && closer != "" {
		end++
	}
	s.take(max(start-1, 0), end)
}
