package roster_test

import (
	"errors"
	"strings"
	"testing"

	"parley/internal/discovery/roster"
)

// fieldOf reads a file that has the header over two answers in words.
func fieldOf(t *testing.T, header string, opts roster.Options) roster.Field {
	t.Helper()
	quoted := `"` + strings.ReplaceAll(header, `"`, `""`) + `"`
	r := readWith(t, opts, "id,intent,"+quoted+"\n1,chess,Some words here\n2,tennis,Other words there\n")
	return r.Files[0].Columns[2].Field
}

func eachHeader(lists map[roster.Field]string, check func(header string, want roster.Field)) {
	for field, list := range lists {
		for header := range strings.Lines(strings.TrimSpace(list)) {
			check(strings.TrimSpace(header), field)
		}
	}
}

var headersByGrammar = map[roster.Field]string{
	roster.LookingFor: `
		Who do you want to meet?
		What do you need help with?
		Your ask
		My ASK (be specific!)
		lookingFor
		What is your goal for mentorship? What do you want to achieve from this mentorship program?
		What skill do you want to improve?
		What skills and experience are you looking for in a co-founder?
		How can the community help you?
		How can we help?
		What could a mentor offer you?
		What would you like your mentor to help with?
		What would you like help with?
		I could use help with...
		Areas where you need support
		What are you hoping to get out of the evening?
		What brings you here?
		Describe your ideal collaborator
		What's your biggest challenge right now?
		Which topics would you like to be mentored in?
		What are you looking for? (e.g. someone who can offer design skills)
		Who should we introduce you to?
		What kind of feedback are you looking for on your project?
		3. What roles are you hiring for? *
		Skills needed
		Skills wanted
		Expertise sought
		What expertise does your team lack?
		What do you need help with? We may share this with other guests.
		To help us match you, what are you looking for?
		What do you want to learn?
		Learning goals
		What type of people are you interested in connecting with?
		What support are you after?
		Skills to learn
		Desired skills
		Help with
		Wonach suchst du?
		Wobei brauchst du Hilfe?
		Que recherchez-vous ?
		¿Qué estás buscando?
		O que você procura?
		Cosa cerchi?
		Waar ben je naar op zoek?
		Czego szukasz?`,
	roster.Offering: `
		What can you help others with?
		Is there a special skill you can mentor on? What is your super power?
		Give
		Your offer
		Skills
		Areas of expertise
		What's your superpower?
		How can you help?
		What do you want to offer?
		What would you like to teach?
		What are you looking to contribute?
		Which areas are you comfortable mentoring in?
		In which areas can you provide mentorship?
		What help can you offer?
		Support you can provide
		Ask me about
		What can people come to you for?
		What do you bring to the table?
		What knowledge would you be happy to share?
		What could others learn from you?
		I can help with:
		What are you good at?
		What can you offer to someone who needs help?
		What can you offer people looking for a job?
		What challenges can you help founders with?
		Topics you can speak about
		What products or services does your business provide?
		Skills offered
		Was kannst du anbieten?
		Wobei kannst du anderen helfen?
		Que pouvez-vous offrir ?
		¿Qué puedes ofrecer?
		O que você pode oferecer?
		Cosa puoi offrire?
		Wat heb je te bieden?`,
	roster.Intent: `
		What are you looking for or offering?
		What do you need, and what can you offer?
		What are you looking for? What can you offer?
		Asks & offers
		Give/Get
		Offer or request
		Research interests
		What topics would you like to discuss?
		Ich suche / ich biete`,
	roster.Bio: `
		Tell us a bit about yourself
		What do you do?
		What's your role?
		¿Cuál es tu cargo?
		What is your work domain?
		Job Title
		Position
		Organization 1 - Title
		Please give a short bio
		What are you working on?
		What does your company do?
		Which best describes you?
		Company / Role`,
	roster.Organisation: `
		What company are you working at right now?
		Company name
		Organization Name
		Where do you work?
		Name of your startup
		Unternehmen`,
	roster.Location: `
		Where do you live?
		Where are you currently based?
		Home City
		Address 1 - City
		City, Country
		Which city are you in?
		What city do you live in? (so we can find people near you)
		Location (city and time zone)
		Wohnort
		¿Dónde vives?`,
	roster.Name: `
		What is your name?
		Full name *
		Attendee Name
		Your name (as you'd like it on your badge)
		Name2
		Nombre y apellidos
		Imię i nazwisko`,
	roster.FirstName: "Given Name\nfirstName\nName (First)\nPrénom\nContact details - First name",
	roster.LastName:  "Surname\nRecipientLastName\nNachname\nApellidos",
	roster.Ignore: `
		Dietary needs
		Do you have any accessibility needs?
		Do you need any accommodations to take part?
		Any special requests?
		Is there anything you need from us?
		Do you need a parking space?
		What do you want to eat?
		T-shirt size
		How did you hear about us?
		I agree that my answers, including what I am looking for and can offer, are shared with other guests
		ticket_name
		eth_address
		survey_response_feedback
		Any feedback?
		What could we do better?
		Anything else you'd like to share?
		Anything else we need to know?
		Questions you want to ask the speakers
		Emergency contact name
		Manager's name
		Name of your plus one
		Phonetic First Name
		Name Prefix
		Team name
		Event location
		Home Address 1
		Billing Address
		Which sessions would you like to attend?
		How often would you like to meet?
		When would you like to meet?
		Where would you like to meet?
		How would you like to receive updates?
		Can you share your LinkedIn profile?
		Please provide your phone number
		Request ID
		Offer code
		Gift you will bring
		Ernährungswünsche`,
}

func TestHeadersAreReadByGrammar(t *testing.T) {
	t.Parallel()
	eachHeader(headersByGrammar, func(header string, want roster.Field) {
		if got := fieldOf(t, header, roster.Options{}); got != want {
			t.Errorf("%q is read as %s, want %s", header, got, want)
		}
	})
}

func TestEncoderIsAskedOnlyAboutOpenHeaders(t *testing.T) {
	t.Parallel()
	var asked []string
	broken := roster.Options{Embed: func(texts []string) ([][]float32, error) {
		asked = append(asked, texts[0])
		return nil, errors.New("no model")
	}}
	fieldOf(t, "What can you offer?", broken)
	fieldOf(t, "Dietary needs", broken)
	equal(t, fieldOf(t, "What keeps you up at night?", broken), roster.Ignore)
	equal(t, asked, []string{"What keeps you up at night?"})
}
