package roster

import "regexp"

// The words from which a question's side is built.
const (
	giving = `offer|give|provide|contribute|bring|teach|tutor|help|mentor|advise|coach|support|assist|lend|donate|sell|supply|volunteer|pass on`
	taking = `meet|find|learn|get|gain|achieve|accomplish|improve|connect|develop|grow|receive|hire|recruit|fill|buy|purchase|source|borrow|acquire|practi[sc]e|pick up|take away|leave with
		build|solve|network|work (on|with)|talk (to|with)|speak (to|with)|collaborate`
	someone = `we|others|other \w+|someone|somebody|anyone|people|they|mentors?|coach|partner|match|co ?founder|community|network|group|members|peers|attendees|program\w*`
	wishing = `want\w*|like|love|hop(e|ing)|wish\w*|aim\w*|trying|expect\w*|keen|eager`
	willing = `(want|like|love|wish|hope|hoping|looking|willing|able|happy|glad|ready|prepared|keen|open|available|plan|qualified|equipped|placed) to|(comfortable|confident|enjoy|interested in|open to)`
	modal   = `(can|could|would|will|might|are|re|am|m|d|be|feel|most|best|also|personally|really|currently) `
	helpful = `(most |really |particularly )?(helpful|useful|valuable|beneficial|relevant|worthwhile)`
)

type sideRule struct {
	field Field
	words *regexp.Regexp
}

// sides say who gives to whom. Each rule uses up the words it matches, so the
// "help" of "How can others help you?" is not there for a later rule to misread.
var sides = []sideRule{
	// The form's own voice.
	{"", pattern(`(to|this will|this|that) helps? us( \w+)?( you)?|so (that )?we can( \w+)?( you)?|we (need|want|ask|will|ll)( to)?( \w+)?|need to know
		(want|like) (us|people|others) to know|^(please )?(give|provide)( us)? (a|an|the|your|some|details|\w+ (details|information))|we (have|get) your`)},
	{Intent, pattern(`(teach|sell|give|offer|lend|share|mentor) (and |or )+(learn|buy|get|receive|borrow|be mentored)|(learn|buy|get|receive|borrow) (and |or )+(teach|sell|give|offer|lend|share)
		hiring or (looking|seeking|job)`)},
	// Others come to the writer.
	{Offering, pattern(`ask(s|ed)? (me|you) (about|for|anything)( help| advice)?|(come to|turn to|reach out to|count on|rely on) (you|me) (for|with|about)( help| advice)?|(learn|borrow|get|expect) from (you|me)
		(help|support|advice) (you|i) (` + modal + `)*((` + willing + `) )?(offer|give|provide)|(help|support|advice) (offered|available|given)
		(you|i) do (for|to help) (` + someone + `|the|an?|fellow)|(problems?|challenges?|needs?) (can|could|do|does) (you|your \w+) (solve|help|meet|address)|be of (help|service|use)
		(you|i) be ` + helpful + `|(` + helpful + `|of (use|value|help)) (to|for) (others|other|fellow)|others (can|could|might|may) (use|borrow|benefit|find \w+)|available (to|for) (borrow|others|loan)
		be (contacted|approached|asked|consulted) (about|for|on)|((like|want) to )?(get involved|serve) as a (volunteer|mentor)`)},
	// The writer is on the receiving end.
	{LookingFor, pattern(`(` + giving + `|benefit|serve|suit|complement|brings|brought|do for) (you|me)|(would|could) (most |best )?(help|benefit|suit|complement|support) (your|yours|my)
		(` + someone + `) (who |that )?(to|can|could|should|would|must) (` + giving + `|have)|(can|could|should|would) (\w+ ){0,2}(` + someone + `) (best )?(` + giving + `|have)
		be (helped|supported|mentored|coached|taught|introduced|matched|paired|connected)|would (be|you find) ` + helpful + `|` + helpful + ` (to|for) (you|me)`)},
	{Offering, pattern(`(you|i) (` + modal + `)*((` + willing + `) )?(` + giving + `)(ing)?( \w+ (achieve|learn|find|solve|with their \w+))?
		(` + willing + `) (` + giving + `)( out)?|(help|support|teach|mentor)(ing)? (others|other|fellow|people)|^(can|could) (` + giving + `)
		(you|i) have to (offer|give|share|trade|swap|sell|lend|spare)|(skills?|knowledge|expertise|experience|resources?) .*\bshare|^what .*\b(can|could) (you |i )?share|share with (others|other|fellow|the (group|community))`)},
	{LookingFor, pattern(`look(ing)? (for|to)|seek\w*|sought|search(ing)? for|in search of|need(s|ed)?|wanted|requested|\w+ required|(do|would) you (want|require)$|(you|i) (are |re |am |m )?after$
		asks?|goals?|objectives?|expectations?|aspirations?|hoping for|wish ?list|targeting|hardest|(help|advice|support) (you|i) (` + modal + `)*(like|want|appreciate|value)|hope for|requests?|(` + wishing + `|here) to (\w+ )?(` + taking + `)
		(want|like|love|appreciate|use|get|receive|require) (\w+ ){0,2}(help|advice|support|feedback|guidance|mentor\w*|coaching|input|intros?|introductions?|a hand)|(could|can) (you|i) (use|do with|meet)|(you|i) could (use|do with|meet)
		to (learn|meet|improve)|(you|i) (are|re|am|m) learning|are you learning|interested in (meeting|learning|finding|connecting|receiving|hiring|buying|purchasing|sourcing)|(introduce|connect|match|pair) you|put you in touch|(are you|you are) raising|questions? for the (group|community|room)|introductions? to
		(ideal|dream|perfect|desired|target) \w+|(preferred|in (a|an|your)) (mentor|mentee|partner|match|co ?founder|team ?mate|collaborator)|(mentor|partner|match|co ?founder) preferences?|good (referral|lead|match|fit) for (you|me)
		hiring|recruiting for|vacanc(y|ies)|open (roles|positions)|job openings|challenges?|struggl\w+|stuck|blockers?|obstacles?|bottlenecks?|pain points?|missing|lack\w*|gaps?|weak\w*|find (\w+ )?(difficult|hard\w*)|hold\w* (\w+ ){1,2}back
		(growth|development|improvement) areas?|areas? (of|for) (growth|development|improvement)
		such(e|st|t)|suchen|gesucht|brauch\w+|benotig\w+|kennenlernen|lernen|(dir|ihnen) helfen|ziele?|(re)?cherch(ez|es|ons)|je (re)?cherche|besoins?|rencontrer|apprendre|attentes|(vous|t) aider
		busc\w+|necesit\w+|conocer|aprender|ayudarte|objetivos?|procur(a|as|o|ando)|precis(a|as|o) de|conhecer|cerc(hi|o|a|ando|ate)|bisogno|incontrare|conoscere|imparare
		zoek\w*|nodig|ontmoeten|hulpvraag|szuka\w*|potrzeb\w+|soker|behover|soger|cauti`)},
	{Offering, pattern(`offer(s|ed|ing|ings)?|gives?|giving|contributions?|to (teach|contribute|lend|sell)|\w+ (taught|provided)|for sale|(you|i) have (available|spare)|person to (ask|talk to)|bring to the table
		(an)?biete\w*|angebot\w*|(kannst du|konnen sie|kann ich) .*\b(helfen|unterstutzen|beitragen|einbringen|teilen)|offr\w+|propos(er|ez|es)|apporter|(pouvez vous|peux tu) .*\baider
		ofrec\w+|ofrezco|aportar|puedes? (ayudar|ensenar|compartir)|oferec\w+|podes? (ajudar|ensinar|contribuir)|puo[i]? (aiutare|insegnare)
		(aan)?bied\w*|(kun|kan) (je|jij|u) .*\bhelpen|(za)?ofer(uj|ow)\w+|mozesz pomoc|erbjud\w+|tilby\w*|oferi`)},
}

// moods give a side whatever the verb: what one can do is an offer, and what
// one wants is an ask.
var moods = []sideRule{
	{Offering, pattern(`\w+ (can|could) (you|i|your \w+) \w+|(you|i) (can|could) \w+|(willing|able|happy|glad|prepared|qualified) to \w+|(comfortable|confident) \w+ing`)},
	{LookingFor, pattern(`(you|i) (` + modal + `)*(` + wishing + `|require)|would (make|help|\w+ (your|my))|success look like`)},
}

// recipient is who is given to. Their needs are not the writer's: "What can
// you offer people looking for a job?"
var recipient = regexp.MustCompile(`\b(` + giving + `) (?:to |for )?(?:an? |other )?\w+ (?:who|looking|seeking|wanting|struggling|in need)\b.*`)

// readSide returns the side that folded text asks for: Intent if both, nothing if neither.
func readSide(text string) Field {
	text = recipient.ReplaceAllString(text, "$1")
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

func readMood(text string) Field {
	for _, rule := range moods {
		if rule.words.MatchString(text) {
			return rule.field
		}
	}
	return ""
}
