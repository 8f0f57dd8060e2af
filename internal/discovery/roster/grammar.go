package roster

import (
	"regexp"
	"strings"
)

// longestHeader is how much of a header is read; consent forms run to pages.
const longestHeader = 600

// pattern matches whole words of folded text. Alternatives are parted by | or a line break.
func pattern(alternatives string) *regexp.Regexp {
	lines := strings.Split(alternatives, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return regexp.MustCompile(`\b(?:` + strings.Join(lines, "|") + `)\b`)
}

var (
	// motive asks an applicant to speak for themselves, on either side of a programme.
	motive = pattern(`^why .*\b(apply|applying|(be|become|being|becoming) an?|to (mentor|volunteer|help|teach))|reasons? for applying|motivation`)

	adminWords = pattern(`id|ids|uuid|url|link|links|website|linkedin|twitter|github|instagram|handle|phone|mobile|whatsapp|telegram|address|street|zip|postal|postcode
		ticket|tickets|order|payment|price|amount|fees?|currency|qr|date|time|timezone|timestamp|birth\w*|age|gender|pronouns?|nationality|citizenship|ethnicity|photo|upload|signature
		event|venue|session|latitude|longitude|ip|phonetic|prefix|suffix|label|rating|score|feedback|comments?|notes?|remarks?|questions?|anything else|availab\w+|prefer\w*|marital|response type`)
	otherPerson    = pattern(`manager|supervisor|parent|guardian|spouse|partner|friend|colleague|assistant|referee|reference|plus one|host|organi[sz]er|owner|inviter|teammate|cc|by|emergency|referr\w+`)
	closedQuestion = pattern(`^(do|will|would|are|can|could) you`)
	telling        = pattern(`tell|describe|say|know|name|call|called|add$|share$|discuss|talk about|chat about|explore`)
	emailWords     = pattern(`e ?mail\w*|courriel|correo`)
	emailVerb      = pattern(`(to|we|can) e ?mail (an?|you|me)`)
	spareEmail     = pattern(`buyer|purchaser|billing|order|booker|invoice|alternat\w+|secondary|second|backup|other|additional|confirm\w*|repeat|again|verify|[2-9]`)
	bestEmail      = pattern(`preferred|best|primary|attendee|participant`)
)

// subjects place a header by what it is about, when it has no verb to go by.
// The first that matches wins. Attendance counts only for the whole event:
// whoever skips the dinner is still a guest.
var subjects = []struct {
	label label
	words *regexp.Regexp
}{
	{label{field: Status}, pattern(`^(will|are|can) you (still )?(be )?(able to |planning to |going to )?(attend|attending|come|coming|join us|joining us|make it)( (to )?(the|this|our) (\w+ ){0,2}(event|conference|meetup|mixer|summit))?$
		^(cancell?ed|refunded|declined|withdrawn)$`)},
	{label{field: Ignore}, pattern(`years? of \w+|level of \w+|fun fact|favou?rite`)},
	{label{field: Offering}, pattern(`skills?|skillsets?|expert(ise)?|super ?powers?|strengths?|talents?|speciali?t(y|ies)|speciali[sz]\w+|competenc\w+|know ?how|(good|great|best) at|known for|go to person|zone of genius|spare \w+ .*\bhave|services|capabilities
		(proficient|fluent|experienced|skilled|knowledgeable) (in|with|at|about)|you know (\w+ )?(well|best|a lot|most|inside out)|tech stack|volunteer(ing)? (roles?|areas?|tasks?)
		mentor(ing|ship) (areas?|topics?)|kompetenz\w*|fahigkeit\w*|kenntnisse|starken|habilidades|competenze|vaardigheden|umiejetnosci`)},
	{label{field: Intent}, pattern(`interests?|interested in|hobbies|passionate about|curious about|topics?|to (discuss|talk about|chat about|explore)`)},
	{label{field: LookingFor}, pattern(`why (\w+ ){1,4}(attend|join|come|coming|participat|sign|here)\w*|reasons? for (attend|join|com)\w+`)},
	{label{field: Organisation}, pattern(`do you work (for|at)`)},
	{label{field: Bio}, pattern(`bio|biography|yourself|about (you|me)|what do you do|describes? you|working on|you (are )?building|elevator pitch|one liner|background|job title|occupation|profession
		(your|current|job) (\w+ )?(role|position|title|job|industry|field|sector|domain|experience|project|research)|(what|which) (industry|field|sector)|(line|field|area) of (work|study|research)
		(summary|abstract|statement|headline|tagline|intro|idea|degree|your major|who you are|description of)|^(position|role|job) \w+$|(talk|poster|paper|thesis|project) title|research (areas?|fields?|focus)|(type|kind|nature) of (business|work|company|organi[sz]ation)
		(company|startup|business|organi[sz]ation|project|product) (do|does|description)|(describe|about) your \w+|was machst du|was machen sie|que faites vous|a que te dedicas|di cosa ti occupi|wat doe je`)},
	{label{field: Ignore}, adminWords},
	{label{field: Location, rank: spare}, pattern(`where (are you|do you come) (\w+ )?from|woher kommst du|de donde eres`)},
	{label{field: Location}, pattern(`where (\w+ ){0,5}(live|living|based|located|headquartered|reside|call home)|^\w+ (location|city)$|(what|which|your|nearest|closest|current) (\w+ )?(city|town|location)|^(city|location)|where (s|is) home
		wo (wohnst|lebst|wohnen|leben)|ou (habitez|habites|vivez|etes vous base\w*)|donde (vives|vive|resides)|onde (\w+ )?(mora|moras|vive|vives)|dove (vivi|abiti)|waar woon\w*|gdzie mieszkasz|var bor du`)},
	{label{field: Location, part: country}, pattern(`(what|which|your) country`)},
	{label{field: Organisation}, pattern(`where (do|are) you (currently )?(work|study)(ing)?|you represent|affiliation|(what|which) (company|organi[sz]ation|university|school|college|institution|institute|lab)|(company|startup|business|organi[sz]ation) called
		(^|is |s |enter |us )(your |current )+(company|organi[sz]ation|employer|startup|institution|business)( s)?( name)?$|name of (the |your )?(company|organi[sz]ation|employer|startup|business|firm|school|university|institution)
		^(company|organi[sz]ation|employer|startup|business|firm|school|university|institution) (\w+ ){0,2}name$|wo arbeitest du|donde trabajas`)},
	{label{field: Name}, pattern(`your (full |first and last )?name|name (do )?you go by|^(full )?name (as|for|to)|^name of (the )?(applicant|attendee|participant|member|student|mentor|mentee|volunteer)$`)},
	{label{field: FirstName}, pattern(`your (first|given) name`)},
	{label{field: LastName}, pattern(`your (last name|family name|surname)`)},
}

var (
	sentence    = regexp.MustCompile(`[^?.!\n]+\??`)
	examples    = regexp.MustCompile(`(?is)\b(e\.g\b|i\.e\b|eg\b|ex:|for example|for instance|examples?:|such as|z\. ?B\.).*`)
	conjunction = regexp.MustCompile(`(?i)\s*[/&+,|]\s*|\s+(?:and|or|und|oder|et|ou|y|e|en)\s+`)
	subheading  = regexp.MustCompile(`^(.+?)\s*(?:\[(.+)\]|\((.+)\))$|^(.+)(?: - | – |: |\? )(.+)$|^(.+)/(.+)$`)
)

// readHeader says what a header's words alone make of its column.
func readHeader(header string) label {
	header = strings.ToValidUTF8(header[:min(len(header), longestHeader)], "")
	if l := labelOf(header); l.field != "" {
		return l
	}
	if l := readList(header); l.field != "" {
		return l
	}
	// "Contact details - First name"
	if stem, sub := splitChoice(header); !otherPerson.MatchString(fold(stem)) && !adminWords.MatchString(fold(stem)) {
		if l := labelOf(sub); l.field != "" && l.field != Ignore && l.rank != spare && strings.HasSuffix(header, " - "+sub) && readQuestion(stem).field == "" {
			return l
		}
	}
	// Asides and examples name both sides freely, so they are a last resort.
	if l := readQuestion(examples.ReplaceAllString(aside.ReplaceAllString(header, " "), "")); l.field != "" {
		return l
	}
	if l := readQuestion(header); l.field.isIntent() || l.field == Ignore {
		return l
	}
	return label{}
}

// splitChoice parts "What do you seek? [Funding]" into question and choice.
func splitChoice(header string) (question, choice string) {
	m := subheading.FindStringSubmatch(header)
	if m == nil {
		return header, ""
	}
	return m[1] + m[4] + m[6], m[2] + m[3] + m[5] + m[7]
}

// readList reads labels side by side: "Asks & offers", "Role / Company".
func readList(header string) label {
	var all label
	for i, part := range conjunction.Split(aside.ReplaceAllString(header, " "), -1) {
		switch l := labelOf(part); {
		case l.field == "" && all.field == Location && strings.Count(part, " ") < 2: // "Country/Territory"
		case l.field == "":
			return label{}
		case i == 0:
			all = l
		case l.field != all.field && l.field.isIntent() && all.field.isIntent():
			all = label{field: Intent}
		case l.field == Bio && all.field == Organisation, l.field.isIntent() && all.field == Bio:
			all = l
		}
	}
	return all
}

// readQuestion goes by the first sentence that says anything. What follows it
// is instruction, unless it is another question that asks for the other side.
func readQuestion(header string) label {
	var found label
	for _, s := range sentence.FindAllString(header, -1) {
		switch l := readSentence(s); {
		case found.field == "", l.field.isIntent() && strings.HasSuffix(s, "?") && !found.field.isIntent() && !isLogistics(foldHeader(header)):
			found = l
		case strings.HasSuffix(s, "?") && found.field.isIntent():
			if side := readSide(foldHeader(s)); side != "" && side != found.field {
				found.field = Intent
			}
		}
	}
	return found
}

func readSentence(s string) label {
	if l := labelOf(s); l.field != "" {
		return l
	}
	text := foldHeader(s)
	isEmail := emailWords.MatchString(text) && !emailVerb.MatchString(text)
	switch {
	case isEmail && otherPerson.MatchString(text), !isEmail && isLogistics(text), !isEmail && record.MatchString(text):
		return label{field: Ignore}
	case isEmail && spareEmail.MatchString(text):
		return label{field: Email, rank: spare}
	case isEmail && bestEmail.MatchString(text):
		return label{field: Email, rank: preferred}
	case isEmail:
		return label{field: Email, rank: qualified}
	}
	if motive.MatchString(text) {
		return label{field: Bio}
	}
	if side := readSide(text); side != "" {
		if closedQuestion.MatchString(text) {
			return label{field: side, rank: spare}
		}
		return label{field: side}
	}
	if side := readMood(text); side != "" && !adminWords.MatchString(text) && !telling.MatchString(text) {
		return label{field: side, rank: spare}
	}
	for _, subject := range subjects {
		if subject.words.MatchString(text) {
			return subject.label
		}
	}
	if otherPerson.MatchString(text) && strings.Count(text, " ") < 3 {
		return label{field: Ignore}
	}
	return label{}
}
