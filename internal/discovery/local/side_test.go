package local_test

import (
	"testing"

	"parley/internal/discovery/intent"
)

// unknown is the side of a column whose question asks for neither.
const unknown intent.Side = ""

var sides = []struct {
	asked, want intent.Side
	texts       []string
}{
	{intent.Offers, intent.Offers, []string{
		"Entomologist: why bed nets are no longer killing mosquitoes", "Repairs for clocks that do not run any more",
	}},
	{intent.Seeks, intent.Seeks, []string{
		"Hiring a backend engineer", "We're hiring! Senior Android developer", "Hiring: sales lead", "Someone to fix my boiler",
		"Advice on pricing", "Feedback on my pitch deck", "Help with my tax return", "Seed funding",
		"A mentor in product management", "I want to learn Spanish", "Want to be mentored by a senior designer",
		"Looking to become a better public speaker", "I want to be introduced to angel investors",
		"Recommendations for a good dentist", "Help finding a job", "Career advice", "A student to help with data entry",
		"Beta testers for our app", "A business partner with sales experience", "Technical co-founder",
		"Customer support specialist", "Project manager", "Looking for someone to work on our website",
		"Someone who can take on our payroll", "Office space for four people", "Tips on getting more clients",
		"Help with my school project", "A partner for distribution in Asia", "Anyone know a good mechanic?",
		"Could someone look over my contract?", "Struggling with SEO", "Interns for the summer",
		"A developer who knows Python, Django and Postgres", "Someone to design a logo and a business card",
		"An accountant, ideally with charity experience", "Help with sales and marketing", "A designer, not an agency",
		"A mentor, someone who has scaled a team before", "Funding opportunities", "Partnership opportunities with retailers",
		"Room for rent near the university", "Space for a pottery workshop", "A place to rehearse", "Advice on hiring engineers",
		"Tips for job hunting", "Job hunting advice", "Introductions to potential investors",
		"Guidance from someone who has exported to Japan", "I want to improve my English",
		"I'd like to help my son with chemistry", "We need to hire a bookkeeper", "I want to get into data science",
		"I need support with grant writing", "Would like support with bookkeeping", "Looking to outsource our customer service",
		"Looking to rent a studio", "Want to buy a second-hand cargo bike", "Babysitter available on Friday nights",
		"A developer open to working for equity", "Speakers for our conference", "Sponsors for a charity run",
		"Volunteers for a beach clean", "Suppliers of organic cotton", "Someone to teach me guitar", "Mentorship", "Mentoring",
		"A coach", "Engineers to join our team", "Talented people to join my startup", "Investors looking for climate deals",
		"A designer to work with", "User experience designer", "A second opinion on my mortgage",
		"Accounting software recommendations", "Someone experienced in Shopify", "A partner for my restaurant business",
		"Channel partners", "Advice on my career, I'm open to anything",
		"Need a roofer - the gutter is leaking and the tiles are loose", "A nanny for two kids, aged 3 and 5",
		"Our club needs a treasurer", "A development team for our app", "An experienced project lead", "Advice on changing jobs",
		"Someone to review my job application", "How to find customers", "Customer feedback", "Customer interviews",
		"Investors for my startup", "An expert in EU customs rules", "Would like to learn more about machine learning",
		"Interested in learning pottery", "I'd like to be taught to sew", "Any help with visas would be appreciated",
		"A recommendation for a lawyer would be great", "Looking to hire two waiters", "Looking to fill a marketing role",
		"Candidates for a sales position", "Someone for a part-time admin job", "Need to fill a senior engineer position",
		"Looking to raise $500k", "Looking to partner with schools", "A manufacturing partner", "Fundraising help",
		"Help raising money", "Tips on hiring", "Best practices for recruiting", "Insights into hiring in Germany",
		"Sales recruiting", "Events fundraising expertise", "A lawyer who knows tax and a bit of immigration",
		"Advice on buying and selling a house", "A developer for iOS and Android", "Help with planning and budgeting",
		"A friendly, patient driving instructor",
	}},
	{intent.Seeks, intent.Offers, []string{
		"Looking for clients", "More customers for my bakery", "Open to work", "Open to new opportunities", "New opportunities",
		"Job opportunities in data science", "Looking for a job in marketing", "Seeking a junior developer role",
		"Freelance work", "Consulting opportunities", "Speaking opportunities", "Volunteering opportunities",
		"Looking for my next role as a product manager", "I'm job hunting, ideally in fintech", "An internship for the summer",
		"People to mentor", "Startups to invest in", "Looking to invest in early-stage health startups",
		"Happy to mentor students", "Would love to mentor someone starting out in UX", "Available for freelance illustration",
		"Taking on new clients from March", "Companies that need a part-time CFO", "Leads for my cleaning business",
		"Board positions", "Advisory roles", "Anyone who needs help with their CV", "I can help with grant applications",
		"Looking to get hired as a data analyst", "Employers hiring junior accountants", "Companies hiring designers",
		"Looking to give back by mentoring", "Mentees", "A buyer for my van", "Work as a carpenter", "Full-time employment",
		"Currently looking for a new challenge in operations", "Recent graduate seeking an entry-level analyst position",
		"Potential customers in retail", "Businesses that want to improve their marketing", "Exciting startups to join",
		"I'd like to join an early-stage team as a designer", "Opportunities to teach", "Looking to mentor",
		"Interested in mentoring women in tech", "Founders raising pre-seed", "Remote contract roles", "New clients!",
		"Referrals for my physiotherapy practice", "Photography gigs", "Looking for work (warehouse, driving)",
		"To find a job as a teacher", "Getting new clients", "Open to freelance or full-time roles",
		"Students for my French classes", "Seeking employment in hospitality", "Part-time work that fits around school hours",
		"I'm available for consulting", "Clients who need a new website", "Looking for new students",
		"Promising founders to fund", "Junior people I can mentor", "Startups I could advise", "A team to join",
		"Seeking a position as a lab technician", "Looking for an apprenticeship",
		"Would like to volunteer with a local charity", "To be a mentor", "Hoping to land a UX role",
		"Trying to find my first developer job", "Exploring new roles in product", "Commissions",
	}},
	{intent.Seeks, intent.Peer, []string{
		"Anyone up for a game of squash?", "Running buddy", "Someone to play chess with", "People to go hiking with at weekends",
		"A book club", "Other new parents to meet for coffee", "Other founders to swap notes with", "Fellow birdwatchers",
		"Gym partner", "Who wants to play badminton on Thursdays?", "Who's up for five-a-side?", "Anyone fancy a bike ride?",
		"Friends to explore the city with", "Study group for the bar exam", "Someone to practise Italian with",
		"Like-minded people into board games", "Would love to find a tennis partner", "Teammates for a pub quiz",
		"Anyone interested in starting a knitting circle?", "A travel companion for Peru", "Musicians to jam with",
		"Let's go climbing!", "Someone to go to the theatre with me", "Walking group", "Looking for people to play volleyball",
		"Cycling buddies", "Hiking friends", "Someone to run with", "A doubles partner for pickleball",
		"Would like to meet other expats", "Meet other women in engineering", "Connect with fellow teachers",
		"Language exchange (Spanish/English)", "Anyone keen on sea swimming?", "Is anyone interested in a weekly poker night?",
		"Does anyone want to go bouldering?", "Does anyone play squash?", "Accountability partner",
		"Sparring partner for boxing", "People who enjoy birdwatching", "A partner for salsa classes",
		"People to practise German with", "Someone to study with", "Looking for others who are writing a novel",
		"Anyone else learning Rust?", "Golf buddies", "A running club", "Swim partner, early mornings",
	}},
	{intent.Seeks, intent.Limit, []string{
		"No recruiters please",
	}},
	{intent.Offers, intent.Seeks, []string{
		"We're hiring frontend developers", "Hiring a barista for weekends", "Paid internships at our lab",
		"Hoping someone can look at my boiler", "We have an opening for a junior accountant", "Jobs for warehouse staff", "I actually need a web designer",
		"Looking for a bookkeeper", "Job openings in our support team", "We're looking for a marketing intern",
		"Two open roles in engineering", "Currently hiring nurses", "Looking to hire a chef", "Internship for a design student",
	}},
	{intent.Offers, intent.Offers, []string{
		"Bookkeeping for small businesses", "I teach guitar", "Happy to review CVs", "Mentoring for early-career nurses",
		"Intros to investors", "Hiring advice", "Recruiting and onboarding", "Fundraising strategy",
		"20 years of experience in logistics", "Help with Excel", "Can help anyone who wants to learn Python",
		"Learning and development programmes", "Open to work as a chef", "A spare desk in our studio",
		"Advice if you are looking for a job in tech", "Happy to connect people with investors",
		"Happy to talk about fundraising", "Happy to meet for coffee and share what I know about exporting",
		"Glad to hear pitches and give feedback", "Interested in helping with user research", "I'd love to help with marketing",
		"Would love to share my experience in retail", "Keen to teach beginners to sew", "Logos, brochures and packaging",
		"Portraits and events, but no weddings", "Expertise in supply chains", "I know a lot about sourdough",
		"Can introduce you to retailers", "Connections in the music industry", "Job interview coaching", "Job hunting advice",
		"Finding product-market fit", "Help finding a flat", "Looking over contracts", "Willing to volunteer at events",
		"Open to mentoring", "If you need a van, I have one", "Anyone struggling with statistics, I can help",
		"Interested in mentoring students", "Looking to invest in food startups", "Seeking clients for garden design",
		"Recruiting for tech roles", "Odd jobs and gardening", "Advice on internships",
		"Experience in hiring and managing teams", "I like teaching people to cook", "Love to talk about branding",
		"Would love to chat with anyone about getting into law", "Investment", "Office space to rent", "I can teach you to cook",
		"Technical advice, code reviews", "Share my knowledge of beekeeping", "Raising venture capital",
		"Always happy to meet new people and make intros", "Looking to help early founders with sales",
		"Hoping to share what I've learned about grants", "I want to support young artists", "Work experience advice",
		"Contract roles advice", "Seeking to provide bookkeeping to charities",
	}},
	{intent.Offers, intent.Peer, []string{
		"Anyone up for padel?", "Tennis partner",
	}},
	{intent.Offers, intent.Limit, []string{
		"Probate is not my area", "Not taking new clients", "I don't do weddings any more",
	}},
	{unknown, intent.Seeks, []string{
		"I need a plumber", "Hiring a data scientist", "We are raising a seed round", "My laptop won't start",
		"I'm looking for a Spanish tutor", "I am trying to find a flat in Porto",
		"We're a small charity looking for a treasurer", "I'm a founder looking for a technical co-founder",
		"Startup founder seeking angel investors", "I run a cafe and need an accountant", "I'm struggling with my tax return",
		"Babysitter wanted", "I'd like some advice on mortgages", "I don't know how to set up a company",
		"I'm a nurse and I need a tax adviser", "We're a bakery in need of a delivery driver", "Small charity seeks treasurer",
		"Our startup is hiring a designer", "My team is looking for a data analyst",
		"I am new to Berlin and want to learn German", "I'm building an app and looking for beta testers",
		"I have been looking for a good physio", "I've been trying to find a babysitter", "I'm interested in finding a mentor",
		"I could use help with my garden", "Where can I find a notary?", "How do I register a trademark?",
		"I'm on the lookout for a used piano", "I am a student and I am looking for a room",
		"We are a startup and we're hiring engineers", "Does anyone have a ladder I could borrow?",
		"Any recommendations for a vet?", "I just moved here and need a dentist",
		"I'm organising a conference and would like speakers", "I require a surveyor", "I'm after a decent mechanic",
		"I'm planning a wedding and searching for a florist",
	}},
	{unknown, intent.Offers, []string{
		"I'm a plumber", "I teach yoga to beginners", "Offering free legal advice", "Open to work, senior QA engineer",
		"Happy to mentor junior developers", "Looking for clients for my translation business",
		"Freelance photographer available for events", "Accountant with 10 years of experience, taking new clients",
		"We build mobile apps for startups", "I invest in climate startups", "Can fix bikes", "Room for rent in Leeds",
		"Selling a used piano", "Maths tutor available", "Data engineer looking for work", "Designer open to freelance projects",
		"I am a freelance translator looking for new clients", "Retired teacher happy to tutor maths",
		"Graphic designer, available now", "Angel investor looking to back health startups", "Senior engineer willing to mentor",
		"I offer massage therapy", "Bike for sale", "Ask me anything about Kubernetes", "My company provides cleaning services",
		"I have a spare room", "Plumber, 15 years, taking on work", "I'm an accountant and can help with tax returns",
		"I'm a designer looking for freelance work", "We offer catering for events", "Providing translation services",
		"I do wedding photography",
	}},
	{unknown, intent.Peer, []string{
		"Anyone up for a Sunday run?", "I'm looking for a climbing partner",
		"New in town and looking for people to play football with", "I play tennis and would like a hitting partner",
		"I'd love to find people to play bridge with", "Keen runner looking for a training partner",
		"I'm new here, anyone want to play tennis?",
	}},
}

func TestSideComesFromTheWordingBeforeTheColumn(t *testing.T) {
	t.Parallel()
	j := withEncoder(t)
	for _, c := range sides {
		for _, text := range c.texts {
			if got := j.read(c.asked, text); len(got) != 1 || got[0].Side != c.want {
				t.Errorf("%q in column %q: got %q, want one that is %q", text, c.asked, got, c.want)
			}
		}
	}
}

func TestSetPhrasesTellTheSideWithoutAnEncoder(t *testing.T) {
	j := byKeywords(t)
	for text, want := range map[string]intent.Side{
		"Looking for clients":         intent.Offers,
		"Open to work":                intent.Offers,
		"Happy to mentor students":    intent.Offers,
		"Hiring a data scientist":     intent.Seeks,
		"Anyone up for a Sunday run?": intent.Peer,
		"No recruiters please":        intent.Limit,
	} {
		if got := j.read(intent.Seeks, text); len(got) != 1 || got[0].Side != want {
			t.Errorf("%q: got %q, want one that is %q", text, got, want)
		}
	}
}

func TestAnAnswerThatSaysNothingStartsNoSearch(t *testing.T) {
	j := byKeywords(t)
	for _, text := range []string{"", " \n ", "?", "...", "🙂", "Not sure yet", "Nothing in particular", "Not looking for anything"} {
		if wishes := j.wishes(j.party("Ada", person{seeks: text})); len(wishes) > 0 {
			t.Errorf("%q starts a search", text)
		}
	}
}
