package roster

// Most of a form is the organiser's own questions, and many of those sound
// like an ask: "Any dietary needs?", "When would you like to meet?"
var (
	// paperwork is the organiser's, whoever else it mentions.
	paperwork = pattern(`consent\w*|i (agree|accept|confirm|understand|acknowledge)|do you (agree|accept)|terms (and|of (use|service))|terms conditions|privacy|gdpr|code of conduct|waiver|permission|opt (in|out)|newsletter|mailing list
		will be (shared|used|stored|published|in touch)|(how|where) did you (first )?(hear|find|learn|discover|get to know)|(hear|heard|found out) (about|of)|referr(ed|er)|referral (source|code)|^referral$|who invited
		emergency|next of kin|utm|coupon|(promo|discount) code|survey response|invoice|receipt|refunds?|certificate of|pronounce|(for|with|toward|towards) (the|a|your) ticket
		(event|we) (\w+ )?(improve|do better)|improve (the|this|our) (event|form|meetup)|(your|any|us) feedback (on|about|for) (the|this|our)|^what did you (like|enjoy|think)|(future|upcoming) (events?|meetups?|sessions?|talks)|should we (cover|invite)
		diet\w*|allerg\w*|intoleran\w*|(special|access|medical|mobility|additional|av|a v|equipment|travel|room|seating|technical setup) (needs?|requirements?|requests?|assistance|conditions?)
		ernahrung\w*|unvertraglich\w*|barrierefrei\w*|datenschutz\w*|einwillig\w*|aufmerksam geworden|alimenta\w+|alerg\w+|accesib\w+|acessib\w+|dieet\w*|rgpd|entendu parler|te enteraste`)

	// hosting is the organiser's too, unless it is what members exchange.
	hosting = pattern(`vegetarian|vegan|meals?|catering|snacks?|dish|to (eat|drink)|for (lunch|dinner|breakfast)|(food|drink|lunch|dinner) (\w+ )?(preferences?|restrictions?|requirements?|needs?|choices?|options?)|potluck|^(dinner|lunch|drinks|reception)$|after ?party
		accessib\w*|disabilit\w*|wheelchair|accommodations?|adjustments?|interpreter|captioning|child ?care|t ?shirt|shirt|hoodie|swag|printed on|reminders?|(to|at) the venue|your own (laptop|device)|step free|gift|songs?|prayers?
		parking|hotel|shuttle|carpool\w*|(need|offer|give) (\w+ )?a (ride|lift)|visa (letter|support|invitation)|need (a visa|transport\w*)
		(for|from|ask) (the|our) (organi[sz]ers?|hosts?|speakers?|panel\w*)|from us|give us|to (fully )?participate$|bring(ing)? (with you|along|a guest)`)
	exchange = pattern(`neighbou?rs?|(other|fellow) \w+|others|^(what|which) .*\b(looking for|(can|could) you (offer|provide))`)

	// arrangements ask when, how or how much, and not what or whom.
	arrangements = pattern(`^when (would|will|can|could|do|did|are|is)|how (often|long|many|much|far|soon)|^(where|how) (would|do|can) you (like|prefer|want) to (meet|receive|be|pay|attend|participate|communicate|connect)( up| with your \w+)?( \w+)?$
		(which|what) (\w+ )?(days?|weekdays?|mornings|afternoons|evenings|dates?|times?|slots?)|time commitment|hours per|^(which|what) .*\b(to|will you) (attend|sign up for|register for)$|(which|what) (\w+ )?(sessions?|tracks?|workshops?|breakouts?) .*\b(attend\w*|join\w*|go to)`)

	// exclusions ask for the opposite of an intent.
	exclusions = pattern(`(not|don t|never|no longer) (\w+ )?(want|wish|like|looking|interested|willing|able|comfortable|meet|be (matched|paired|introduced))|rather not|prefer not|avoid\w*|(can t|cannot) (help|offer)|deal ?breakers?|conflicts? of interests?`)

	// record is a short header about an entry, as in "Request ID" or "Skill level".
	record = pattern(`^(\w+ ){1,2}(id|code|date|status|number|count|amount|level|size|url|link|deadline|priority)$`)
)

// isLogistics reports whether a folded header is not for matching, whatever its verbs.
func isLogistics(text string) bool {
	return paperwork.MatchString(text) || arrangements.MatchString(text) || exclusions.MatchString(text) ||
		hosting.MatchString(text) && !exchange.MatchString(text)
}
