package roster

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// placeholders are the ways of leaving a required question unanswered.
	placeholders = newPhrases(`n a, na, n.a, none, nil, null, nan, undefined, no, nope, not applicable, not available, unknown, blank, empty,
		nothing, nothing yet, none yet, not yet, nothing really, not really, nothing specific, nothing in particular, nothing special,
		nothing right now, nothing for now, nothing at the moment, nothing at this time, none at the moment, none at this time,
		none right now, none for now, not at the moment, not at this time, not right now, not now, nothing comes to mind,
		not sure, not sure yet, unsure, no idea, idk, dunno, don't know, i don't know, don't know yet, i don't know yet, i'm not sure,
		tbd, tba, tbc, to be determined, to be confirmed, no answer, no response, not answered, not specified, not provided, skip, skipped,
		no comment, no thanks, prefer not to say, see above, same as above, xx, xxx, false, unchecked, not selected,
		k a, keine, keine angabe, nichts, nix, nein, keine ahnung, rien, aucun, aucune, néant, ras, non, nada, ninguno, ninguna,
		no aplica, no sé, nenhum, não, niente, nessuno, nulla, geen, niets, nee, nvt, n v t, brak, nie, inget, nej`)
	yeses     = newPhrases("yes, y, x, true, checked, selected, on, ok, okay, sure, yes please, ja, oui, sí, sim, tak, wahr, vrai, verdadero")
	hedges    = newPhrases("maybe, perhaps, possibly, other, vielleicht, peut être, quizás")
	honorific = newPhrases("mr, mrs, ms, miss, mx, dr, prof, professor, herr, frau, m, mme, sr, sra")

	spreadsheetError = regexp.MustCompile(`^#[A-Z/0]+[!?]$|^#(N/A|NV)$`)
	number           = regexp.MustCompile(`^[-+($€£]*\d[\d\s.,:/()+%TZ-]*(?i:[ap]m)?(?: ?(?:UTC|GMT)[-+:\d]*)?$`)
	link             = regexp.MustCompile(`^(?i:https?://|www\.)\S+$`)
	yesOrNo          = regexp.MustCompile(`^(yes|no|maybe|ja|nein|oui|non|si|i agree|i accept)\b`)
)

func isBlank(cell string) bool {
	return !strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) ||
		cell[0] == '#' && spreadsheetError.MatchString(cell)
}

func isPlaceholder(cell string) bool { return isBlank(cell) || placeholders.has(cell) }

func isTick(cell string) bool {
	return yeses.has(cell) || cell == "1" || len(cell) <= 6 && strings.ContainsAny(cell, "✓✔✅☑☒")
}

// isValue reports whether the cell is an address, a link, a number or a date.
func isValue(cell string) bool {
	return isAddress(cell) || number.MatchString(cell) || link.MatchString(cell)
}

// values is a sample of what a column holds, without its placeholders.
type values []string

const sampleSize = 200

func (v values) share(test func(string) bool) float64 {
	n := 0
	for _, value := range v {
		if test(value) {
			n++
		}
	}
	return float64(n) / float64(max(len(v), 1))
}

func (v values) mostly(test func(string) bool) bool { return v.share(test) >= 0.8 }

func (v values) distinct() int { return len(slices.Compact(slices.Sorted(slices.Values(v)))) }

func (v values) areAddresses() bool {
	return v.share(func(s string) bool { return firstAddress(s) != "" && strings.Count(s, " ") <= 3 }) > 0.6
}

func (v values) areYesOrNo() bool {
	return v.mostly(func(s string) bool { return isTick(s) || hedges.has(s) }) ||
		2*v.distinct() <= len(v) && v.distinct() <= 3 && v.mostly(func(s string) bool { return yesOrNo.MatchString(fold(s)) })
}

// areWords reports whether the values could be names, places or answers.
func (v values) areWords() bool { return !v.areYesOrNo() && !v.mostly(isValue) }

func (v values) areFreeText() bool {
	return v.areWords() && 3*v.distinct() > len(v) &&
		v.share(func(s string) bool { return strings.Contains(s, " ") && (s[0] < '0' || s[0] > '9') }) >= 0.3
}
