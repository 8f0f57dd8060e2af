package roster_test

import (
	"testing"

	"parley/internal/discovery/roster"
)

func TestKindsOfExport(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct {
		file string
		want []string
	}{
		"guest list with statuses": {`api_id,name,first_name,last_name,email,approval_status,eth_address,ticket_name,What's your role?,Your ask
g1,Ana Reis,Ana,Reis,ana@example.org,approved,0xab,Early bird,Potter,A kiln
g2,,Bo,Ek,bo@example.org,pending_approval,,Standard,,Wool
g3,Cy,,,cy@example.org,declined,,Standard,,Oak
g4,Di,,,di@example.org,invited,,,,
g5,Ed,,,ed@example.org,waitlist,,,,Tin
`, []string{"Ana Reis | ana@example.org | is Potter | seeks A kiln", "Bo Ek | bo@example.org | seeks Wool"}},

		"ticket report": {`Order #,Buyer Email,First Name,Last Name,Email,Attendee Status,Home Address 1,Home City,Home State,Home Country,Billing City,Are you looking for a job?,Skills
1,pay@example.org,Ana,Reis,ana@example.org,Attending,1 Elm St,Austin,TX,US,Dallas,Yes,Glazing
2,pay@example.org,Bo,Ek,bo@example.org,Checked In,,,,,Oslo,No,Knitting
3,cy@example.org,Cy,Li,cy@example.org,Not Attending,,,,,,Yes,Joinery
4,di@example.org,Di,Ng,di@example.org,Refunded,,,,,,No,Welding
,,,,,,,,,,,,
`, []string{"Ana Reis | ana@example.org | in Austin, TX, US | offers Glazing", "Bo Ek | bo@example.org | in Oslo | offers Knitting"}},

		"notes above, totals below": {`Notes:
"Some addresses are missing, since people can hide them. Do you need help?"
Organiser:,org@example.org

First Name,Last Name,URL,Email Address,Company,Position,Needs
Ana,Reis,https://example.org/ana,,Kilnworks,Potter,Clay
First Name,Last Name,URL,Email Address,Company,Position,Needs
,,https://example.org/x,,,,
Bo,Ek
Total,2,,,,,1

Exported on 3 May
Spring fair committee
`, []string{"Ana Reis | at Kilnworks | is Potter | seeks Clay", "Bo Ek"}},

		"RSVP list without addresses": {"Name\tUser ID\tTitle\tEvent Host\tRSVP\tRSVPed on\tWho do you want to meet?\nAna\tuser 1\tMs\tNo\tYes\t3 May\tPotters, weavers\nBo\tuser 2\tMr\tNo\tNo\t4 May\tSmiths\n",
			[]string{"Ana | seeks Potters, weavers"}},

		"choice followed by Other": {"#,Your name ,What do you need?,Other,Vegan,Network ID\nk1,Ana,Funding,,Vegan,a1\nk2,Bo,,A loom,,b2\n",
			[]string{"Ana | seeks Funding", "Bo | seeks A loom"}},

		"a column for each tick": {"Name,What do you need? [Funding],What do you need? [Mentoring],Offers: Design,Offers: Legal advice\nAna,x,,TRUE,FALSE\nBo,,✓,0,1\n",
			[]string{"Ana | seeks Funding | offers Design", "Bo | seeks Mentoring | offers Legal advice"}},

		"address book": {"First Name,Phonetic First Name,Last Name,Organization Name,E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Value,Interests\nAna,AH-na,Reis,Kilnworks ::: Tileworks,* Home,ana@example.org ::: a@example.net,r@example.com,Clay ::: Glaze\n",
			[]string{"Ana Reis | ana@example.org | at Kilnworks | says Clay; Glaze"}},

		"question codes over questions": {`StartDate,Status,RecipientEmail,LocationLatitude,Q1,Q2,Q3
Start Date,Response Type,Recipient Email,Location Latitude,Your name,Your email,What can you offer?
"{""ImportId"":""startDate""}","{""ImportId"":""status""}",,,,,
2026-05-03 10:00,IP Address,,47.3,Ana,ana@example.org,Glazing
`, []string{"Ana | ana@example.org | offers Glazing"}},

		"choices under questions": {`Respondent ID,Contact information,,,What are you looking for?,,What can you offer?
,Name,City/Town,Email Address,Funding,Suppliers,Open-Ended Response
101,Ana,Porto,ana@example.org,,Suppliers,Glazing
`, []string{"Ana | ana@example.org | in Porto | seeks Suppliers | offers Glazing"}},

		"headings over labels": {"Contact,,Matching,\nName,Email,Needs,Offers\nAna,ana@example.org,Clay,Mugs\n",
			[]string{"Ana | ana@example.org | seeks Clay | offers Mugs"}},

		"anonymous form that asks again": {"ID,Email,Name,Name2,Email2,Needs\n1,anonymous,,Ana,ana@example.org,Clay\n",
			[]string{"Ana | ana@example.org | seeks Clay"}},

		"German":  {"Name;Vorname;E-Mail;Ich suche\nReis;Ana;ana@example.org;Ton\n", []string{"Ana Reis | ana@example.org | seeks Ton"}},
		"Spanish": {"Nombre;Apellidos;Correo;¿Qué ofreces?\nAna;Reis;ana@example.org;Tazas\n", []string{"Ana Reis | ana@example.org | offers Tazas"}},

		"odd headers over names and addresses": {"Human,How do we reach you?,Needs\nAna Reis,areis@example.org,Clay\n",
			[]string{"Ana Reis | areis@example.org | seeks Clay"}},

		"one column": {"Looking for\nClay, glaze\nWool\n", []string{"Row 2 | seeks Clay, glaze", "Row 3 | seeks Wool"}},

		"answers that sound like headers": {"Who,Needs,Offers\nAna,Mentor,Experience\nStudent,Can you help?,Skills\n",
			[]string{"Ana | seeks Mentor | offers Experience", "Student | seeks Can you help? | offers Skills"}},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			hasPeople(t, read(t, c.file), c.want...)
		})
	}
}

func TestFileWithoutHeader(t *testing.T) {
	t.Parallel()
	const file = "Ana Reis,ana@example.org,A kiln to share\nBo Ek,bo@example.org,Wool\n"
	refuses(t, roster.Options{}, file, `no header; holds "A kiln to share"`, `--column "C=looking_for"`)
	hasPeople(t, readWith(t, roster.Options{Columns: []string{"C=looking_for"}}, file),
		"Ana Reis | ana@example.org | seeks A kiln to share", "Bo Ek | bo@example.org | seeks Wool")
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	r := read(t, `email,needs
 ANA.REIS+fair@Example.org ,Clay
Bo Ek <bo@example.org>,Wool
mailto:cy@example.org?subject=Hi,Oak
di@example.org; di@example.net,Tin
ed@example,Wax
`)
	hasPeople(t, r, "Ana Reis | ana.reis+fair@example.org | seeks Clay", "Bo Ek | bo@example.org | seeks Wool",
		"Cy | cy@example.org | seeks Oak", "Di | di@example.org | seeks Tin", "Row 6 | seeks Wax")
	contains(t, described(r), `row 6: "ed@example" is not an email address`)
}

func TestTwoEmailColumns(t *testing.T) {
	t.Parallel()
	const rows = ",Needs\nAna,ana@example.com,ana@example.org,Clay\n"
	refuses(t, roster.Options{}, "Name,Work email,Personal email"+rows, `B ("Work email") and C ("Personal email")`, `--column "B=email"`)

	const want = "Ana | ana@example.org | seeks Clay"
	hasPeople(t, readWith(t, roster.Options{Columns: []string{"personal=email"}}, "Name,Work email,Personal email"+rows), want)
	hasPeople(t, read(t, "Name,Manager's email,Work email"+rows), want)
	hasPeople(t, read(t, "Name,Email Address,What is your email?,Needs\nAna,ana@example.org,Ana@example.org,Clay\n"), want)
}

func TestRepeatedPeople(t *testing.T) {
	t.Parallel()
	r := read(t, `name,email,city,needs
Dan Reis,reis@example.org,Porto,Clay
Eva Reis,reis@example.org,,Wool
"Reis, Daniel",REIS@example.org,Braga,clay.
Eva Reis,reis@example.org,,Silk
Daniel Reis,reis@example.org,,A kiln
Bo Ek,,Oslo,Oak
Bo Ek,,,Ash
Bo Ek,,Lund,Elm
Cy Li,cy@example.org,,Tin
Cy Li,li@example.org,,Tin
Alex,,,Wax
Alex,,,Ink
`)
	hasPeople(t, r,
		"Daniel Reis | reis@example.org | in Braga | seeks Clay | seeks A kiln",
		"Eva Reis | seeks Wool | seeks Silk",
		"Bo Ek | in Oslo | seeks Oak | seeks Ash", "Bo Ek | in Lund | seeks Elm",
		"Cy Li | cy@example.org | seeks Tin", "Cy Li | li@example.org | seeks Tin",
		"Alex | seeks Wax", "Alex | seeks Ink")
	equal(t, r.Files[0].Merged, 4)
	equal(t, r.Files[0].Warnings, []string{"row 3: Eva Reis has the same address as Dan Reis, and is kept as another person without it"})
}

func TestAccountsTellNamesakesApart(t *testing.T) {
	t.Parallel()
	hasPeople(t, read(t, "Name,User ID,Needs\nBo Ek,user 1,Oak\nBo Ek,user 2,Ash\nBo Ek,user 1,Elm\n"),
		"Bo Ek | seeks Oak | seeks Elm", "Bo Ek | seeks Ash")
}

func TestOneFileForTwoSides(t *testing.T) {
	t.Parallel()
	const file = "Name,I am signing up as,Topics\nAna,A mentor,Tax\nBo,I'm a mentee,Law\nCy,Both,Chess\n"
	hasPeople(t, read(t, file), "Ana | offers Tax", "Bo | seeks Law", "Cy | says Chess")
	hasPeople(t, readWith(t, roster.Options{Columns: []string{"B=ignore"}}, file), "Ana | says Tax", "Bo | says Law", "Cy | says Chess")
	hasPeople(t, readWith(t, roster.Options{Columns: []string{"Item=intent"}}, "Name,Offer or request,Item\nAna,Offer,Clay\nBo,Request,Wool\n"),
		"Ana | offers Clay", "Bo | seeks Wool")
}

func TestRefusalToBeMatched(t *testing.T) {
	t.Parallel()
	const rows = ",Needs\nAna,Yes,Clay\nBo,No,Wool\nCy,,Oak\n"
	for _, header := range []string{"Would you like to be matched with other guests?", "I agree that my answers are shared with other members"} {
		r := read(t, "Name,"+header+rows)
		hasPeople(t, r, "Ana | seeks Clay", "Cy | seeks Oak")
		contains(t, described(r), "did not agree to be matched: 3")
	}
	for _, header := range []string{"I agree to be photographed", "Do you want to be matched with a mentor?", "I do not want to be matched", "Will you attend the dinner?"} {
		equal(t, len(read(t, "Name,"+header+rows).People), 3)
	}
}

func TestTwoFilesForTwoSides(t *testing.T) {
	t.Parallel()
	hasPeople(t, read(t,
		"Email,Name,What do you want to learn?\nana@example.org,Ana Reis,Tax\nbo@example.org,Bo Ek,Law\n",
		"Name;What can you teach?\nCy Li;Tax\nAna Reis;Glazing\n;Chess\n"),
		"Ana Reis | ana@example.org | seeks Tax | offers Glazing", "Bo Ek | bo@example.org | seeks Law",
		"Cy Li | offers Tax", "Row 4 of forms/b.csv | offers Chess")
}

func TestStatuses(t *testing.T) {
	t.Parallel()
	hasPeople(t, read(t, "Name,Will you attend?,Needs\nAna,\"Yes, can't wait\",Clay\nBo,\"No, sorry\",Wool\nCy,No answer,Oak\n"), "Ana | seeks Clay", "Cy | seeks Oak")
	hasPeople(t, read(t, "Name,Cancelled,Needs\nAna,no,Clay\nBo,yes,Wool\n"), "Ana | seeks Clay")
	hasPeople(t, read(t, "Name,State,Needs\nAna,confirmed,Clay\nBo,cancelled by guest,Wool\n"), "Ana | seeks Clay")

	const invited = "Name,Status,Needs\nAna,invited,Clay\n"
	refuses(t, roster.Options{}, invited, "nobody to match", "only invited", `--column "B=ignore"`)
	hasPeople(t, readWith(t, roster.Options{Columns: []string{"B=ignore"}}, invited), "Ana | seeks Clay")
}
