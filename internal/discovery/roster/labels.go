package roster

import (
	"regexp"
	"strings"
)

// label is what a header says about its column. The zero label says nothing.
type label struct {
	field Field
	part  placePart
	rank  rank
}

// placePart orders the columns that join into one location.
type placePart int

const (
	town placePart = iota
	region
	country
)

// rank orders columns that compete for a field with one value.
type rank int

const (
	corrected rank = iota - 2
	preferred
	plain
	qualified // "Work email"
	spare     // used only where the others are blank; of an intent, a doubtful one
)

// labels holds the short headers that name a field outright, in English,
// German, French, Spanish, Portuguese, Italian, Dutch, Polish and Swedish.
var labels = index(map[label]string{
	{field: Name}: `name, names, full name, fullname, first and last name, first last name, name and surname, name surname,
		first name and last name, first name last name, first name and surname, display name, real name, legal name, full legal name,
		vollständiger name, vor und nachname, vorname und nachname, name vorname, nom, nom complet, nom et prénom, prénom et nom,
		nom prénom, prénom nom, nombre, nombre completo, nombre y apellido, nombre y apellidos, nome, nome completo, nome e cognome,
		nominativo, naam, volledige naam, voor en achternaam, imię i nazwisko, namn, navn, nimi, nume, имя, фио,
		wie heißt du, wie heißen sie, cómo te llamas, comment vous appelez vous, come ti chiami, hoe heet je`,
	{field: Name, rank: spare}: `preferred name, nickname, badge name, name on badge, name tag, buyer name, who, person, attendee,
		participant, guest, member, contact, contact person, mentor, mentee, speaker, founder, student, volunteer, applicant,
		respondent, author, reviewer, teilnehmer, participante, what should we call you`,
	{field: FirstName}: `first name, firstname, first, fname, given name, given names, forename, name first, vorname, prénom,
		primer nombre, primeiro nome, voornaam, imię, förnamn, fornavn, prenume`,
	{field: FirstName, rank: spare}: `preferred first name`,
	{field: LastName}: `last name, lastname, last, lname, surname, family name, name last, nachname, familienname, nom de famille,
		apellido, apellidos, sobrenome, apelido, cognome, achternaam, nazwisko, efternamn, etternavn, фамилия`,

	{field: Email}: `email, emails, e mail, mail, email address, e mail address, emailaddress, mail address, email id, e mail 1 value,
		e mail adresse, email adresse, mailadresse, adresse e mail, adresse email, adresse mail, courriel, correo, correo electrónico,
		dirección de correo electrónico, endereço de e mail, indirizzo email, posta elettronica, e mailadres, emailadres,
		adres e mail, e post, e postadress, почта`,

	{field: Location}: `location, city, town, city town, town city, place, based in, based, residence, place of residence, locality,
		neighbourhood, neighborhood, borough, suburb, district, metro area,
		city country, city and country, city state, city and state, city region, city state country, address city, address 1 city,
		ort, wohnort, stadt, standort, ville, lieu, localisation, ciudad, ubicación, localidad, cidade, localização, città, località,
		plaats, woonplaats, stad, locatie, miasto, miejscowość, город`,
	{field: Location, part: region}: `state, province, region, county, state province, state region, address state, address 1 region,
		bundesland, kanton, provincia, regione, provincie`,
	{field: Location, part: country}: `country, country region, country of residence, address country, address 1 country,
		land, pays, país, paese, nazione, kraj, страна`,
	{field: Location, rank: spare}:                `hometown, office, campus, work city, billing city, shipping city`,
	{field: Location, part: region, rank: spare}:  `work state, billing state, shipping state`,
	{field: Location, part: country, rank: spare}: `work country, billing country, shipping country`,

	{field: Organisation}: `organisation, organization, org, company, employer, affiliation, institution, university, college, school, institute, lab, startup,
		business, firm, workplace, company name, organisation name, organization name, organization 1 name, business name,
		startup name, firma, unternehmen, arbeitgeber, entreprise, société, empresa, organización, organização, azienda,
		organizzazione, bedrijf, organisatie, företag, компания`,

	{field: Bio}: `bio, biography, about, about me, about you, about yourself, profile, summary, description, intro, introduction,
		headline, tagline, background, experience, title, job, job title, position, role, occupation, profession, designation,
		industry, sector, field, department, discipline, trade, work domain, project, pitch, abstract, organization title,
		organization 1 title, who are you, über mich, über dich, beruf, rolle, tätigkeit, branche, biographie, à propos, présentation,
		métier, poste, fonction, secteur, biografía, sobre ti, sobre mí, sobre você, cargo, puesto, profesión, ocupación, profissão,
		professione, ruolo, chi sei, over mij, over jou, functie, beroep, stanowisko, zawód, o mnie, yrke, om mig`,

	{field: LookingFor}: `looking for, lookingfor, seeking, seeks, seek, need, needs, want, wants, wanted, ask, asks, request, requests,
		goal, goals, get, gets, wish, wishes, wishlist, demand, iso, help wanted, help needed, help with, suche, ich suche, gesuch, bedarf, je cherche,
		recherche, besoin, besoins, demande, busco, necesito, procuro, cerco, ik zoek, gezocht, vraag, szukam, söker, ищу`,
	{field: Offering}: `offering, offerings, offer, offers, give, gives, have, haves, can offer, can help with, skill, skills, skillset,
		expertise, superpower, superpowers, strengths, services, biete, ich biete, angebot, j offre, je propose, offre, ofrezco,
		oferta, ofereço, offro, ik bied, aanbod, oferuję, erbjuder, предлагаю`,
	{field: Intent}: `intent, intents, intention, interest, interests, topic, topics, interessen, themen, intérêts, centres d intérêt,
		intereses, interesses, interessi, zainteresowania, intressen`,

	{field: Status}: `status, approval status, registration status, rsvp, rsvp status, ticket status, order status, booking status,
		attendance, attendance status, invitation status, invite status, application status, payment status, attending, going,
		teilnahme, zusage, statut, estado, stato, asistencia`,

	{field: Ignore}: `timestamp, id, date, time, phone, phone number, mobile, url, website, linkedin, address, zip, notes, comments,
		tags, labels, age, gender, pronouns, quantity, username, user name, middle name, zeitstempel, horodateur, marca temporal`,
})

func index(lists map[label]string) map[string]label {
	byText := map[string]label{}
	for l, list := range lists {
		for text := range newPhrases(list) {
			byText[text] = l
		}
	}
	return byText
}

var (
	// leadIn is what stands before a label without changing it.
	leadIn = regexp.MustCompile(`^(q? ?\d+[a-z]?|please|enter|type|provide|state|tell us|what is|what s|whats|what are|your|my|the|a|` +
		`short|brief|current|primary|main|home|attendee|participant|guest|member|contact|registrant|recipient|respondent|user|` +
		`applicant|delegate|mentor|mentee|speaker|student|volunteer|s|` +
		`wie lautet|wie ist|was ist|deine?|ihre?|quel est|quelle est|votre|ton|ta|cual es|tu|su|qual e|o|il|seu|sua|tuo|wat is|je|jouw|uw|twoje?) `)
	tailOff   = regexp.MustCompile(` ?(\b(optional|required|please)|\d+)$`)
	aside     = regexp.MustCompile(`\([^)]*\)?|\[[^\]]*\]?|<[^>]*>`)
	camelCase = regexp.MustCompile(`([a-z])([A-Z][a-z])`)
	attendee  = regexp.MustCompile(`\b(attendee|participant|registrant|primary)\b`)
)

// labelOf looks a header up as a label, as in "1. What is your e-mail? (optional)".
func labelOf(header string) label {
	if len(header) > longestHeader {
		return label{}
	}
	whole := foldHeader(header)
	for _, text := range []string{whole, foldHeader(aside.ReplaceAllString(header, " "))} {
		for text != "" {
			if l, ok := labels[text]; ok {
				if l.rank == plain && attendee.MatchString(whole) {
					l.rank = preferred
				}
				return l
			}
			shorter := strings.TrimPrefix(text, leadIn.FindString(text))
			if shorter == text {
				shorter = tailOff.ReplaceAllString(text, "")
			}
			if shorter == text {
				break
			}
			text = shorter
		}
	}
	return label{}
}

func foldHeader(header string) string {
	return fold(camelCase.ReplaceAllString(strings.ReplaceAll(header, "LinkedIn", "Linkedin"), "$1 $2"))
}
