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

// logistics are the organiser's own questions, however much "Any dietary
// needs?" sounds like an ask.
var logistics = pattern(`diet\w*|allerg\w*|intoleran\w*|vegetarian|vegan|meals?|catering|to (eat|drink)|for (lunch|dinner|breakfast)
	(food|drink|lunch|dinner) (\w+ )?(preferences?|restrictions?|requirements?|needs?|choices?|options?)|potluck
	accessib\w*|disabilit\w*|wheelchair|accommodations?|adjustments?|interpreter|captioning|child ?care
	(special|access|medical|mobility|additional|av|a v|equipment|travel|room|seating|technical setup) (needs?|requirements?|requests?|assistance|conditions?)
	t ?shirt|shirt|hoodie|swag|parking|hotel|shuttle|carpool\w*|(need|offer|give) (\w+ )?a (ride|lift)|visa (letter|support|invitation)|need (a visa|transport\w*)|invoice|receipt
	consent\w*|i (agree|accept|confirm|understand|acknowledge)|do you (agree|accept)|terms (and|of (use|service))|terms conditions|privacy|gdpr|code of conduct|waiver|permission|opt (in|out)|newsletter|mailing list
	(hear|heard|find out|found out|learn|learned|know) (about|of) (us|this|our|the)|how did you (hear|find|learn|discover|get to know)|referr(ed|al|er)|who invited
	emergency|next of kin|utm|coupon|(promo|discount) code|survey response|(for|from) the (organi[sz]ers?|hosts?|speakers?|panel\w*)|from us
	(event|we) (\w+ )?(improve|do better)|improve (the|this|our) (event|form|meetup)|(your|any|us) feedback (on|about|for) (the|this|our)|give us
	to (fully )?participate$|(which|what) (\w+ )?(sessions?|days?|dates?|times?|slots?)|how (often|long|many|much time)|time commitment|hours per
	ernahrung\w*|unvertraglich\w*|barrierefrei\w*|datenschutz\w*|einwillig\w*|aufmerksam geworden|alimenta\w+|alerg\w+|accesib\w+|acessib\w+|dieet\w*|rgpd|entendu parler|te enteraste`)

const (
	giving  = `offer|give|provide|contribute|bring|teach|help|mentor|advise|coach|support|assist|lend|volunteer`
	someone = `we|others|other \w+|someone|somebody|anyone|people|they|mentors?|coach|partner|match|co ?founder|community|network|group|members|peers|attendees|program\w*`
	willing = `(want|like|love|wish|hope|hoping|looking|willing|able|happy|glad|ready|prepared|keen|open|available|plan|qualified|equipped) to|(comfortable|confident|interested in)`
	modal   = `(can|could|would|will|might|are|re|am|m|d|be|feel|most|best|also|personally) `
)

// sides say who gives to whom. Each rule uses up the words it matches, so the
// "help" of "How can others help you?" is not there for a later rule to misread.
var sides = []struct {
	field Field
	words *regexp.Regexp
}{
	{"", pattern(`(to|this will|this|that) helps? us( \w+)?( you)?|so (that )?we can( \w+)?( you)?|we (need|want|ask|will|ll)( to)?( \w+)?|need to know
		(want|like) (us|people|others) to know|^(please )?(give|provide)( us)? (a|an|your|some)`)},
	{Offering, pattern(`ask (me|you) (about|for|anything)|(come|turn|reach out) to (you|me) (for|with|about)( help| advice)?|learn from (you|me)
		(help|support|advice) (you|i) (` + modal + `)*((` + willing + `) )?(offer|give|provide)|(help|support|advice) (offered|available|given)
		(you|i) do for (` + someone + `|the)|what (problems?|challenges?|needs?) (can|could|do) you (solve|help)|be of (help|service|use)`)},
	{LookingFor, pattern(`(` + giving + `|benefit|serve|brings|brought|do for) (you|me)|(` + someone + `) (who |that )?(to|can|could|should|would|must) (` + giving + `|have)
		(can|could|should|would) (\w+ ){0,2}(` + someone + `) (best )?(` + giving + `|have)|be (mentored|coached|taught|introduced|matched|paired|connected)`)},
	{Offering, pattern(`(you|i) (` + modal + `)*((` + willing + `) )?(` + giving + `)(ing)?( \w+ (achieve|learn|find|solve|with their \w+|who need))?
		(` + willing + `) (` + giving + `)( out)?|(help|support|teach|mentor)(ing)? (others|other|fellow|people)|^(can|could) (` + giving + `)
		(you|i) have to (offer|give|share)|(skills?|knowledge|expertise|experience|resources?) .*\bshare|^what .*\b(can|could) (you |i )?share|share with (others|other|fellow|the (group|community))`)},
	{LookingFor, pattern(`look(ing)? (for|to)|seek\w*|sought|search(ing)? for|in search of|need(s|ed)?|wanted|(do|would) you (want|require)$|asks?|goals?|objectives?|expectations?|hoping for|hope for|requests?
		(want\w*|like|love|hop\w+|wish\w*|aim\w*|trying|expect\w*|keen|eager) to (\w+ )?(meet|find|learn|get|gain|achieve|accomplish|improve|connect|develop|grow|receive|hire|take away|build|solve|network|work (on|with)|talk (to|with)|speak (to|with)|collaborate)
		(want|like|love|appreciate|use|get|receive|require) (\w+ ){0,2}(help|advice|support|feedback|guidance|mentor\w*|coaching|input|intros?|introductions?|a hand)
		to (learn|meet|improve)|interested in (meeting|learning|finding|connecting|receiving|hiring)|introduce you|(ideal|dream|perfect|desired) \w+|hiring|recruiting for
		challenges?|struggl\w+|stuck|blockers?|obstacles?|pain points?|missing|lack\w*|(growth|development|improvement) areas?|areas? (of|for) (growth|development|improvement)
		such(e|st|t)|suchen|gesucht|brauch\w+|benotig\w+|kennenlernen|lernen|(dir|ihnen) helfen|ziele?|(re)?cherch(ez|es|ons)|je (re)?cherche|besoins?|rencontrer|apprendre|attentes|(vous|t) aider
		busc\w+|necesit\w+|conocer|aprender|ayudarte|objetivos?|procur(a|as|o|ando)|precis(a|as|o) de|conhecer|cerc(hi|o|a|ando|ate)|bisogno|incontrare|conoscere|imparare
		zoek\w*|nodig|ontmoeten|hulpvraag|szuka\w*|potrzeb\w+|soker|behover|soger|cauti`)},
	{Offering, pattern(`offer(s|ed|ing|ings)?|gives?|giving|contributions?|to (teach|contribute)|bring to the table
		(an)?biete\w*|angebot\w*|(kannst du|konnen sie|kann ich) .*\b(helfen|unterstutzen|beitragen|einbringen|teilen)|offr\w+|propos(er|ez|es)|apporter|(pouvez vous|peux tu) .*\baider
		ofrec\w+|ofrezco|aportar|puedes? (ayudar|ensenar|compartir)|oferec\w+|podes? (ajudar|ensinar|contribuir)|puo[i]? (aiutare|insegnare)
		(aan)?bied\w*|(kun|kan) (je|jij|u) .*\bhelpen|(za)?ofer(uj|ow)\w+|mozesz pomoc|erbjud\w+|tilby\w*|oferi`)},
}

var (
	adminWords = pattern(`id|ids|uuid|url|link|links|website|linkedin|twitter|github|instagram|handle|phone|mobile|whatsapp|telegram|address|street|zip|postal|postcode
		ticket|tickets|order|payment|price|amount|fees?|currency|qr|date|time|timezone|timestamp|birth\w*|age|gender|pronouns?|nationality|citizenship|ethnicity|photo|upload|signature
		event|venue|session|latitude|longitude|ip|phonetic|prefix|suffix|label|rating|score|feedback|comments?|notes?|remarks?|questions?|anything else|availab\w+|prefer\w*|marital|response type`)
	otherPerson = pattern(`manager|supervisor|parent|guardian|spouse|partner|friend|colleague|assistant|referee|reference|plus one|host|organi[sz]er|owner|inviter|teammate|cc|by|emergency|referr\w+`)
	emailWords  = pattern(`e ?mail\w*|courriel|correo`)
	spareEmail  = pattern(`buyer|purchaser|billing|order|booker|invoice|alternat\w+|secondary|second|backup|other|additional|confirm\w*|repeat|again|verify|[2-9]`)
	bestEmail   = pattern(`preferred|best|primary|attendee|participant`)
)

// subjects place a header by what it is about, when it has no verb to go by.
// The first that matches wins.
var subjects = []struct {
	label label
	words *regexp.Regexp
}{
	{label{field: Status}, pattern(`^(will|are|can) you (still )?(be )?(able to |planning to |going to )?(attend|attending|come|coming|join us|joining us|make it)|^(cancell?ed|refunded|declined|withdrawn)$`)},
	{label{field: Bio}, pattern(`years? (of )?\w+|(how long|level of) \w+`)},
	{label{field: Offering}, pattern(`skills?|skillsets?|expert(ise)?|super ?powers?|strengths?|talents?|speciali?t(y|ies)|speciali[sz]\w+|competenc\w+|know ?how|(good|great|best) at|known for|services|capabilities
		mentor(ing|ship) (areas?|topics?)|kompetenz\w*|fahigkeit\w*|kenntnisse|starken|habilidades|competenze|vaardigheden|umiejetnosci`)},
	{label{field: Intent}, pattern(`interests?|interested in|hobbies|passionate about|curious about|topics?|to (discuss|talk about|chat about|explore)`)},
	{label{field: LookingFor}, pattern(`why (\w+ ){1,4}(attend|join|come|coming|apply|participat|sign|here)\w*|reasons? for (attend|join|com|apply)\w+|motivation`)},
	{label{field: Bio}, pattern(`bio|biography|yourself|about (you|me)|what do you do|describes? you|working on|you (are )?building|elevator pitch|one liner|background|job title|occupation|profession
		(your|current|job) (\w+ )?(role|position|title|job|industry|field|sector|domain|experience|project|research)|(what|which) (industry|field|sector)|(line|field|area) of (work|study|research)
		(company|startup|business|organi[sz]ation|project|product) (do|does|description)|(describe|about) your \w+|was machst du|was machen sie|que faites vous|a que te dedicas|di cosa ti occupi|wat doe je`)},
	{label{field: Ignore}, adminWords},
	{label{field: Location, rank: spare}, pattern(`where (are you|do you come) (\w+ )?from|woher kommst du|de donde eres`)},
	{label{field: Location}, pattern(`where (\w+ ){0,5}(live|living|based|located|reside|call home)|(what|which|your|nearest|closest|current) (\w+ )?(city|town|location)|^(city|location)
		wo (wohnst|lebst|wohnen|leben)|ou (habitez|habites|vivez|etes vous base\w*)|donde (vives|vive|resides)|onde (\w+ )?(mora|moras|vive|vives)|dove (vivi|abiti)|waar woon\w*|gdzie mieszkasz|var bor du`)},
	{label{field: Location, part: country}, pattern(`(what|which|your) country`)},
	{label{field: Organisation}, pattern(`where do you (currently )?(work|study)|who do you work for|(what|which) (company|organi[sz]ation|university|school|institution)
		(your|current) (company|organi[sz]ation|employer|startup|institution|affiliation|business)( s)?( name)?$|name of (the |your )?(company|organi[sz]ation|employer|startup|business)|wo arbeitest du|donde trabajas`)},
	{label{field: Name}, pattern(`your (full |first and last )?name|^(full )?name (as|for|to)`)},
}

var (
	sentence    = regexp.MustCompile(`[^?.!\n]+\??`)
	examples    = regexp.MustCompile(`(?is)\b(e\.g\b|i\.e\b|eg\b|ex:|for example|for instance|examples?:|such as|z\. ?B\.).*`)
	conjunction = regexp.MustCompile(`(?i)\s*[/&+,|]\s*|\s+(?:and|or|und|oder|et|ou|y|e|en)\s+`)
	subheading  = regexp.MustCompile(`^(.+?)\s*(?:\[(.+)\]|\((.+)\))$|^(.+)(?: - | – |: |\? |/)(.+)$`)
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
	return m[1] + m[4], m[2] + m[3] + m[5]
}

// readList reads labels side by side: "Asks & offers", "Role / Company".
func readList(header string) label {
	var all label
	for i, part := range conjunction.Split(aside.ReplaceAllString(header, " "), -1) {
		switch l := labelOf(part); {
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
		case found.field == "", l.field.isIntent() && strings.HasSuffix(s, "?") && !found.field.isIntent() && !logistics.MatchString(foldHeader(header)):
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
	isEmail := emailWords.MatchString(text)
	switch {
	case isEmail && otherPerson.MatchString(text), !isEmail && logistics.MatchString(text):
		return label{field: Ignore}
	case isEmail && spareEmail.MatchString(text):
		return label{field: Email, rank: spare}
	case isEmail && bestEmail.MatchString(text):
		return label{field: Email, rank: preferred}
	case isEmail:
		return label{field: Email, rank: qualified}
	}
	if side := readSide(text); side != "" {
		return label{field: side}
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

func readSide(text string) Field {
	var side Field
	for _, rule := range sides {
		if !rule.words.MatchString(text) {
			continue
		}
		text = rule.words.ReplaceAllString(text, "~")
		switch {
		case side == "":
			side = rule.field
		case side != rule.field:
			return Intent
		}
	}
	return side
}
