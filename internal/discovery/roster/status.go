package roster

import "strings"

// absences are the statuses of people who will not be there, by the reason shown.
var absences = []struct {
	reason string
	words  phrases
}{
	{"declined", newPhrases("declined, decline, rejected, denied, not approved, regrets, abgelehnt, abgesagt, refusé, rechazado, recusado, rifiutato")},
	{"cancelled", newPhrases("cancelled, canceled, withdrawn, withdrew, deleted, removed, void, voided, transferred, abandoned, spam, storniert, annulé, cancelado, annullato, geannuleerd")},
	{"refunded", newPhrases("refunded, fully refunded, erstattet, remboursé, reembolsado")},
	{"not attending", newPhrases("no, n, false, not attending, not going, not coming, can't make it, can't attend, can't come, cannot, unable, sorry, i can't, i cannot, i won't, i don't, i do not, i disagree, nein, non, não, nee")},
	{"only invited", newPhrases("invited, eingeladen, invité, invitado")},
	{"on the waiting list", newPhrases("waitlist, waitlisted, wait list, waiting list, waiting, on waitlist, warteliste, liste d'attente, lista de espera")},
}

const consentNote = "agreement to be matched"

// consent is narrow, since a no to photographs, to sponsors or to one kind of
// match is not a no to all introductions.
var consent = pattern(`(agree|consent|want|like|happy|willing|ok|okay) to (be|being) (matched|introduced)( (with|to) (others|(other|fellow) \w+))?$
	(part|participate|included|opt) in(to)? (the )?(matchmaking|matching|introductions)$
	(agree|consent|ok|okay|happy) .*\b(answers|responses|profile) .*\bshar\w+ with (other|fellow) \w+$`)

func asksConsent(header string) bool {
	text := fold(aside.ReplaceAllString(header, " "))
	return len(text) <= longestHeader && consent.MatchString(text) && !exclusions.MatchString(text)
}

var presences = newPhrases("approved, attending, going, confirmed, registered, accepted, checked in, pending approval")

// absence says why a status rules its person out, or nothing if it does not.
// Only its first words count: "Cancelled by attendee", "No, sorry".
func absence(status string) string {
	words := strings.Fields(fold(status))
	if len(words) > 1 && strings.HasPrefix(strings.ToLower(status), "no ") && words[1] != "i" && words[1] != "sorry" {
		return "" // "No answer" is not a no
	}
	for n := 1; n <= min(len(words), 3); n++ {
		start := strings.Join(words[:n], " ")
		for _, a := range absences {
			if a.words[start] && (start != "n" || len(words) == 1) {
				return a.reason
			}
		}
	}
	return ""
}

// absence reads a status cell. Under a header such as "Cancelled", a tick is the absence.
func (c *column) absence(cell string) string {
	if c.note == consentNote && absence(cell) != "" {
		return "did not agree to be matched"
	}
	for _, a := range absences {
		if a.words.has(c.header) {
			if isTick(cell) {
				return a.reason
			}
			return ""
		}
	}
	return absence(cell)
}

func (v values) areStatuses() bool {
	return v.share(presences.has) > 0 && v.mostly(func(s string) bool { return presences.has(s) || absence(s) != "" })
}
