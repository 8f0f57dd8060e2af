package wording

import (
	"regexp"
	"slices"
	"strings"
)

// Concept is a kind of meaning, given by a few examples. The encoder decides
// what else is of that kind.
type Concept struct {
	Like []string
	// Unlike are neighbours of the examples that are not of the kind.
	Unlike []string
	// Least is the cosine to an example below which nothing is of the kind.
	Least float32
	// Broad means that the kind is what all the examples share, so a word is
	// compared with their mean and not with the nearest.
	Broad bool
}

// Meanings says what a word means.
type Meanings interface {
	Is(word string, concept *Concept) bool
}

func concept(least float32, like, unlike string) *Concept {
	return &Concept{Like: strings.Fields(like), Unlike: strings.Fields(unlike), Least: least, Broad: least == 0}
}

var (
	// patrons are those whom one serves. To seek them is to offer.
	patrons = concept(0.72, "client customer pupil student mentee learner patient tenant subscriber",
		"teacher mentor school doctor landlord consultant sales intern")
	// engagements are pieces of work. To seek them is to offer.
	engagements = concept(0.72, "work job gig project commission booking role position internship employment assignment engagement accounts",
		"worker employee employer intern recruiter manager career accountant accounting wedding")
	// posts are engagements that only an employer can offer. To offer one is to seek.
	posts = concept(0.75, "role position internship vacancy apprenticeship placement", "intern apprentice positioning")
	// benefits are what one gets. "Funding opportunities" are sought, where other opportunities are work.
	benefits = concept(0.7, "funding grant scholarship networking partnership collaboration learning training mentorship marketing sponsorship publicity",
		"consulting teaching speaking volunteering job work")
	// qualities describe someone who was asked for already.
	qualities = concept(0.75, "experience level ability pace budget references qualifications deadline", "expert expertise budgeting")
	// Sizes say how much work, or how able a worker, and nothing of what kind.
	Sizes = concept(0.7, "new small big paid freelance contract regular part-time full-time short long-term interesting good next potential private steady extra senior junior experienced retired independent local qualified certified professional lead", "")
	// serving is what one does for a patron.
	serving = concept(0.72, "mentor coach teach advise help support back invest fund lend sponsor volunteer serve sell",
		"learn ask buy sales borrow investor advice funding loan teacher lender")
	// troubles are what someone tells of to get help.
	troubles = concept(0.72, "broken leaking lost stuck lonely confused problem trouble", "fix repair solve")
	// companions do something with you, not for you.
	companions = concept(0.7, "partner buddy pal companion friend opponent teammate club group peer",
		"partnership spouse leader company team")
	// folk are people named by their lot in life, and not by a trade.
	folk = concept(0.6, "parents mums women men expats newcomers students retirees immigrants", "")
	// firms are what one joins to work there.
	firms = concept(0.72, "startup company business firm agency team", "entrepreneur businessman")
	// commerce turns a partner into a counterpart: a business partner is no peer.
	commerce = concept(0.6, "business distribution manufacturing sales technical strategic research investment marketing legal corporate development implementation logistics funding design channel",
		"running study reading accountability language writing")
	// commentary is the work of those who tell of things.
	commentary = concept(0.66, "journalist reporter critic blogger blog podcast newsletter columnist novel novelist book author documentary thesis historian sociologist playwright screenwriter poet curator cartoon article",
		"editor writer film history literary bookkeeper publisher illustrator")
	// Commentary is what someone who wants a commentator asks for.
	Commentary = concept(0.72, "journalist press critic blogger podcast author writer speaker researcher historian academic publicity interview expert", "advertising marketing college")
	// Allies seek each other, and each brings what the other lacks.
	Allies = concept(0.72, "co-founder cofounder partner collaborator co-author", "founder author")
	// Brokers stand between people of a kind and those who want them.
	Brokers = concept(0.7, "recruiter headhunter recruiting staffing", "staff")
	// To the encoder all Sports are much alike, and so are all Instruments. In
	// these two, each example is a thing of its own that no other stands in for.
	Sports      = concept(0.76, "tennis badminton squash golf football basketball volleyball cricket rugby hockey baseball running cycling swimming climbing skiing surfing sailing rowing boxing chess poker", "sport sports ball")
	Instruments = concept(0.76, "piano guitar violin viola cello drums flute clarinet saxophone trumpet trombone harp", "music instrument")
	// Tuition is being taught.
	Tuition = concept(0.72, "lesson class teacher tutor coach instructor learn teach", "")
	// doers are nouns for a person who does something.
	doers = concept(0, "lawyer engineer designer investor teacher founder plumber musician doctor manager expert volunteer artist researcher driver supplier farmer developer accountant",
		"law engineering design investment lessons startup plumbing music medicine management advice help art research car supplies farm software accounting room money tool machine website printer water computer")
)

// Concepts returns every concept that the grammar asks about.
func Concepts() []*Concept {
	return []*Concept{
		patrons, engagements, posts, benefits, qualities, Sizes, serving, troubles, companions, folk, firms, commerce, commentary, Commentary, Allies, Brokers,
		Sports, Instruments, Tuition, doers, writings,
	}
}

// Mentions reports whether any of the words is of that kind.
func Mentions(words []string, kind *Concept, meanings Meanings) bool {
	return slices.ContainsFunc(words, func(text string) bool { return meanings.Is(text, kind) })
}

var doerEnding = regexp.MustCompile(`..(er|or|ist|ant|ent|ian|man|men|person|ney|ect|ach|ic|ert|yst|ee|ive|ef|rse|el|ot|ife|ith|ard|ide|eon|eur)s?$`)

// IsPerson reports whether a noun names a kind of person. Neither its ending
// nor its meaning is sure alone: a "computer" is none, nor is "nursing".
func IsPerson(noun string, meanings Meanings) bool {
	return doerEnding.MatchString(noun) && meanings.Is(noun, doers)
}
