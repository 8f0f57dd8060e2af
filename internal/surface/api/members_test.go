package api_test

import (
	"fmt"
	"strings"
	"testing"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

func inviteAddress(by *apitest.User, path, name string) *apitest.Reply {
	return by.CLI.Do("POST", path+"/members/invite", apitest.M{"email": name + "@example.org", "name": name + " of " + by.Name})
}

func askForLink(by *apitest.User, path, userID string) *apitest.Reply {
	return by.CLI.Do("POST", path+"/members/"+userID+"/sign-in-link", nil)
}

func redeemLink(s *apitest.Server, link *apitest.Reply) *apitest.Reply {
	return s.Nobody.Do("POST", "/api/auth/claim", apitest.M{"token": link.Str("token"), "password": apitest.Password})
}

func signUpByCode(s *apitest.Server, owner *apitest.User, path, name string) *apitest.Reply {
	code := owner.CLI.Do("GET", path, nil).Str("network.permissions.invitationLink.code")
	return s.Nobody.Do("POST", "/api/auth/sign-up", apitest.M{"email": name + "@example.org", "name": name, "password": apitest.Password, "inviteCode": code})
}

// tally prints an outcome as added, updated, unchanged and removed, then the names invited and held back.
func tally(o enrolment.Outcome) string {
	names := func(notes []enrolment.Note) (list []string) {
		for _, note := range notes {
			list = append(list, note.Name)
		}
		return list
	}
	return fmt.Sprint(o.Added, o.Updated, o.Unchanged, o.Removed, names(o.Invited), names(o.HeldBack))
}

func wantEnrolled(s *apitest.Server, want string, people ...roster.Person) (path string) {
	s.T.Helper()
	club, err := s.Enrolment.Enrol(s.T.Context(), access.System, "club", 3, people)
	if got := tally(club.Outcome); err != nil || got != want {
		s.T.Fatalf("got %s, want %s: %v", got, want, err)
	}
	return "/api/networks/" + club.ID
}

func wantUploaded(s *apitest.Server, by *apitest.User, id string, absent enrolment.Absent, want string, people ...roster.Person) {
	s.T.Helper()
	outcome, err := s.Enrolment.Upload(s.T.Context(), access.Person(by.ID), id, people, absent)
	if got := tally(outcome); err != nil || got != want {
		s.T.Fatalf("got %s, want %s: %v", got, want, err)
	}
}

func TestAnAddressThatNobodyVouchedForGetsNoNetwork(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		root, mal := s.Admin("root"), s.User("mal")
		_, own := foundNetwork(mal, "Own", "invite_only")
		byLink := redeemLink(s, askForLink(mal, own, inviteAddress(mal, own, "ana").Str("user.id")))
		byCode, open := signUpByCode(s, mal, own, "ben"), s.Nobody.Do("POST", "/api/auth/sign-up", apitest.M{"email": "cal@example.org", "name": "cal", "password": apitest.Password})
		sheet := []roster.Person{rosterRow("ana"), rosterRow("ben"), rosterRow("cal"), rosterRow("mal")}
		club := wantEnrolled(s, "0 0 0 0 [mal] [ana ben cal]", sheet...)
		for _, holder := range []*apitest.Reply{byLink, byCode, open} {
			refusal := root.CLI.Do("POST", club+"/members/invite", apitest.M{"email": holder.Str("user.email")}).Want(409)
			if !strings.Contains(refusal.Text, holder.Str("user.id")) {
				t.Errorf("no id in %s", refusal.Text)
			}
			root.CLI.Do("GET", "/api/networks/search-users?q="+holder.Str("user.email"), nil).Is("users.0.unvouched", true)
			s.Session(holder.Str("token")).Do("POST", club+"/join", nil).Want(404)
		}
		root.CLI.Do("POST", club+"/members", apitest.M{"userId": open.Str("user.id")}).Want(200)
		s.Session(open.Str("token")).Do("POST", club+"/join", nil).Want(200)

		const vouch, release = "/api/admin/addresses/vouch", "/api/admin/addresses/release"
		for _, path := range []string{vouch, release} {
			mal.CLI.Do("POST", path, apitest.M{"email": "ana@example.org"}).Want(403)
			root.Agent.Do("POST", path, apitest.M{"email": "ana@example.org"}).Want(403)
			root.CLI.Do("POST", path, apitest.M{"email": "nobody@example.org"}).Want(404)
		}
		root.CLI.Do("POST", vouch, apitest.M{"email": "Ana@example.org"}).Want(200)
		root.CLI.Do("POST", release, apitest.M{"email": "ben@example.org", "newEmail": mal.Email}).Want(400)
		standIn := root.CLI.Do("POST", release, apitest.M{"email": "ben@example.org"}).Want(200).Str("email")
		s.Nobody.Do("POST", "/api/auth/sign-in", apitest.M{"email": standIn, "password": apitest.Password}).Is("user.id", byCode.Str("user.id"))
		s.Session(byCode.Str("token")).Do("GET", own, nil).Is("network.role", "member")
		wantEnrolled(s, "1 0 0 0 [ana mal] [cal]", sheet...)
		root.CLI.Do("POST", vouch, apitest.M{"email": "ben@example.org"}).Want(400) // unclaimed

		// A mistaken word is taken back, with the invitation that it brought.
		root.CLI.Do("POST", release, apitest.M{"email": "ana@example.org", "newEmail": "ana2@example.org"}).Is("email", "ana2@example.org")
		ana := s.Session(byLink.Str("token"))
		ana.Do("GET", "/api/auth/me", nil).Is("user.emailVouched", false)
		ana.Do("POST", club+"/join", nil).Want(404)
	}, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.OpenSignUp = true }))
}

func TestAnInvitationNeitherBlocksALinkNorGoesWithIt(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		root, org, mal := s.Admin("root"), s.User("org"), s.User("mal")
		_, official := foundNetwork(root, "Official", "anyone", mal)
		_, honest := foundNetwork(org, "Honest", "invite_only")
		_, other := foundNetwork(mal, "Other", "invite_only")

		ana := inviteAddress(mal, other, "ana").Str("user.id")
		inviteAddress(mal, official, "ana").Want(200)
		inviteAddress(org, honest, "ana").Want(200)
		link, rival := askForLink(org, honest, ana), askForLink(mal, other, ana)
		session := redeemLink(s, link).Want(200)
		mustOmit(t, session, "of mal")
		s.Session(session.Str("token")).Do("GET", "/api/networks/invitations", nil).Is("invitations.0.title", "Honest").Is("invitations.1", nil)
		redeemLink(s, rival).Want(410)

		// A link that was kept until an admin, or a roster, wanted the address.
		ben, cal := inviteAddress(mal, other, "ben").Str("user.id"), inviteAddress(mal, other, "cal").Str("user.id")
		keptBen, keptCal := askForLink(mal, other, ben), askForLink(mal, other, cal)
		inviteAddress(root, official, "ben").Want(200)
		wantEnrolled(s, "1 0 0 0 [] []", rosterRow("cal"))
		redeemLink(s, keptBen).Want(403)
		redeemLink(s, keptCal).Want(403)
		redeemLink(s, askForLink(root, official, ben)).Is("user.emailVouched", true)
		links, skipped, err := s.Networks.SignInLinks(t.Context(), access.System)
		if err != nil || skipped != 0 || len(links) != 1 {
			t.Fatalf("got %d links and %d skipped, %v", len(links), skipped, err)
		}
		s.Nobody.Do("POST", "/api/auth/claim", apitest.M{"token": links[0].Token, "password": apitest.Password}).Is("user.id", cal).Is("user.emailVouched", true)
	}, apitest.NoEncoder)
}

func TestClosedSignUpAdmitsOnlyThroughAnAdminsNetwork(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		root, mal := s.Admin("root"), s.User("mal")
		_, official := foundNetwork(root, "Official", "anyone", mal)
		id, own := foundNetwork(mal, "Own", "invite_only", root)
		mal.CLI.Do("PATCH", own+"/members/"+root.ID, apitest.M{"permissions": []string{"owner"}}).Want(200)
		signUpByCode(s, mal, own, "ana").Want(403)
		inviteAddress(mal, own, "ana").Want(403)
		inviteAddress(mal, official, "ana").Want(403)
		wantUploaded(s, mal, id, enrolment.KeepAbsent, "0 0 1 0 [] [ana]", rosterRow("ana"), rosterRow("root"))

		signUpByCode(s, root, official, "ana").Want(201)
		ben := inviteAddress(root, official, "ben").Want(201).Str("user.id")
		inviteAddress(mal, own, "ben").Want(200)
		askForLink(mal, own, ben).Want(403)
		redeemLink(s, askForLink(root, official, ben)).Want(200)
		wantEnrolled(s, "1 0 0 0 [] []", rosterRow("cal"))
	}, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.ClosedSignUp = true }))
}

func TestAnOwnerUploadsARosterAgain(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		org, member, stranger := s.User("org"), s.User("member"), s.User("stranger")
		id, path := foundNetwork(org, "Makers", "invite_only", member)
		powerless := access.AgentOf(org.ID)
		powerless.Actions = access.Intents
		for who, want := range map[access.Actor]fault.Code{access.Person(member.ID): fault.Forbidden, access.Person(stranger.ID): fault.NotFound, powerless: fault.Forbidden} {
			if _, err := s.Enrolment.Upload(t.Context(), who, id, []roster.Person{rosterRow("ana")}, enrolment.KeepAbsent); !fault.Is(err, want) {
				t.Errorf("%s: got %v, want %s", who.ID, err, want)
			}
		}
		upload := func(want string, people ...roster.Person) {
			t.Helper()
			wantUploaded(s, org, id, enrolment.KeepAbsent, want, people...)
		}
		ana, jo, otherJo, kim := rosterRow("ana"), roster.Person{Name: "Jo", Location: "Oslo"}, roster.Person{Name: "Jo", Location: "Rome"}, roster.Person{Name: "Kim"}
		upload("4 0 1 0 [stranger] []", ana, jo, otherJo, kim, rosterRow("member"), rosterRow("stranger"))
		upload("0 0 4 0 [] []", otherJo, kim, jo, ana)
		ana.Offering, jo.Location = []roster.Answer{{Text: "Roofing"}}, "Bergen"
		upload("0 2 1 0 [] []", ana, jo, otherJo)
		otherJo.Email = "jo@example.org"
		upload("0 1 0 0 [] []", otherJo)
		org.CLI.Do("GET", path, nil).Is("network.memberCount", 6)

		kimID := org.CLI.Do("GET", "/api/networks/search-users?q=kim", nil).Str("users.0.id")
		s.Session(redeemLink(s, askForLink(org, path, kimID)).Str("token")).Do("PATCH", "/api/auth/profile/update", apitest.M{"name": "Kimberly"}).Want(200)
		wantUploaded(s, org, id, enrolment.RemoveAbsent, "0 0 2 2 [] []", kim, otherJo)
		org.CLI.Do("GET", path, nil).Is("network.memberCount", 4)
		s.Drain()
	}, apitest.NoEncoder)
}

func TestARosterCannotReachAnotherOrganisersPeople(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		root, mal := s.Admin("root"), s.User("mal")
		id, own := foundNetwork(mal, "Own", "invite_only")
		club := wantEnrolled(s, "1 0 0 0 [] []", rosterRow("ana"))
		ana := root.CLI.Do("GET", club+"/members", nil).Str("members.0.userId")
		inviteAddress(root, club, "cal").Want(201)
		guesses := []roster.Person{{Name: "a", Email: "ana@example.org"}, {Name: "b", Email: "ben@example.org"}, {Name: "c", Email: "cal@example.org"}}
		wantUploaded(s, mal, id, enrolment.KeepAbsent, "1 0 0 0 [a c] []", guesses...)
		wantEnrolled(s, "0 0 1 0 [ben] []", rosterRow("ana"), rosterRow("ben"))
		mustOmit(t, mal.Agent.MustTool("read_user_contexts", apitest.M{"networkId": id}), "From the roster")
		askForLink(mal, own, ana).Want(409)
		redeemLink(s, askForLink(root, club, ana)).Is("user.intro", "From the roster")

		// Once no network has them, the address starts afresh.
		mal.CLI.Do("DELETE", own, nil).Want(200)
		wantEnrolled(s, "1 0 1 0 [] []", rosterRow("ana"), rosterRow("ben"))
		ben := root.CLI.Do("GET", "/api/networks/search-users?q=ben@example.org", nil).Str("users.0.id")
		redeemLink(s, askForLink(root, club, ben)).Is("user.email", "ben@example.org")
		s.Drain()
	}, apitest.NoEncoder)
}
