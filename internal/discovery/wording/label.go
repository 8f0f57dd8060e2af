package wording

import "parley/internal/discovery/intent"

var (
	wishLabels  = compile("what? i|we? am|are? looking|searching for", "what? i|we? am|are? seeking|seek|need|needs|needed|want|wants|wanted", "my|our? ask|asks|request")
	offerLabels = compile("what? i|we? am|are|can? offer|offers|offering|offered|give", "my|our offer", "i|we? can help with")
)

// sections cuts an answer at labels such as "Seeking:" and "I can offer:". Each
// asks its own question of all that follows it.
func sections(answer intent.Answer) []intent.Answer {
	var (
		all          []intent.Answer
		words        = scan(answer.Text)
		prose        = IsProse(answer.Text)
		asked        = answer.Asked
		from, clause int // where the section starts in the text, and the clause among the words
	)
	for i, w := range words {
		if !w.isMark() {
			continue
		}
		// In an abstract, "we need:" is part of a sentence.
		opens := words.is(clause-1, "", "\n", ".")
		if label := words[clause:i]; w.text == ":" && (opens || !prose) && labelSide(label) != "" {
			all = append(all, intent.Answer{Text: answer.Text[from:label[0].start], Asked: asked})
			from, asked = w.end, labelSide(label)
		}
		clause = i + 1
	}
	return append(all, intent.Answer{Text: answer.Text[from:], Asked: asked})
}

func labelSide(label phrase) intent.Side {
	switch {
	case wishLabels.match(label):
		return intent.Seeks
	case offerLabels.match(label):
		return intent.Offers
	}
	return ""
}
