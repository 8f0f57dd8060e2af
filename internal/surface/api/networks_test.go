package api_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
)

// foundNetwork creates a network that the others join by its code, and returns its id and path.
func foundNetwork(owner *apitest.User, title, policy string, others ...*apitest.User) (id, path string) {
	made := owner.Agent.MustTool("create_network", apitest.M{"title": title, "joinPolicy": policy})
	for _, other := range others {
		other.Agent.MustTool("create_network_membership", apitest.M{"code": made.Str("linkCode")}).Is("created", true)
	}
	return made.Str("networkId"), "/api/networks/" + made.Str("networkId")
}

func mustOmit(t *testing.T, reply *apitest.Reply, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(reply.Text, secret) {
			t.Errorf("%q is in %s", secret, reply.Text)
		}
	}
}

func enrolClub(s *apitest.Server, people ...roster.Person) (id, path string) {
	s.T.Helper()
	club, err := s.Enrolment.Enrol(s.T.Context(), access.System, "club", 3, people)
	if err != nil {
		s.T.Fatal(err)
	}
	return club.ID, "/api/networks/" + club.ID
}

func rosterRow(name string) roster.Person {
	return roster.Person{Name: name, Email: name + "@example.org", Bio: []string{"From the roster"}, Offering: []roster.Answer{{Text: "Plumbing"}}}
}

func TestNetworkFromCreationToDeletion(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		id, path := foundNetwork(ana, "Makers", "invite_only")
		ben.CLI.Do("GET", path, nil).Want(404)
		ben.CLI.Do("POST", path+"/join", nil).Want(404)

		old := ana.CLI.Do("GET", path, nil).Is("network.role", "owner").Str("network.permissions.invitationLink.code")
		code := ana.CLI.Do("PATCH", path+"/regenerate-invitation", nil).Want(200).Str("network.permissions.invitationLink.code")
		mustOmit(t, ana.NewAgent(apitest.AgentSpec{Actions: access.Intents}).MustTool("read_networks", nil), code)
		ben.CLI.Do("POST", "/api/networks/join", apitest.M{"code": old}).Want(404)
		mustOmit(t, ben.CLI.Do("POST", "/api/networks/join", apitest.M{"code": code}).Is("network.memberCount", 2).Is("network.autoAssign", true), code)
		ben.CLI.Do("PATCH", path+"/sharing", apitest.M{"autoAssign": false, "memberPrompt": "Wood"}).Is("network.autoAssign", false)
		mustOmit(t, ben.Agent.MustTool("read_network_memberships", apitest.M{"networkId": id}).Is("count", 2), ana.Email)

		ben.CLI.Do("PUT", path, apitest.M{"title": "Mine"}).Want(403)
		ben.CLI.Do("GET", path+"/members", nil).Want(403)
		ben.CLI.Do("DELETE", path+"/members/"+ana.ID, nil).Want(403)
		ben.CLI.Do("POST", path+"/members/invite", apitest.M{"email": "x@example.org"}).Want(403)
		ana.Agent.MustTool("update_network", apitest.M{"networkId": id, "settings": apitest.M{"title": "Makers", "introductionCap": 5}}).
			Is("settings", []any{"introductionCap"})
		ana.CLI.Do("PUT", path, apitest.M{"imageUrl": "javascript:alert(1)"}).Want(400)

		ana.CLI.Do("POST", path+"/leave", nil).Want(400)
		ana.CLI.Do("PATCH", path+"/members/"+ana.ID, apitest.M{"permissions": []string{"member"}}).Want(400)
		ana.CLI.Do("PATCH", path+"/members/"+ben.ID, apitest.M{"permissions": []string{"owner"}}).Want(200)
		ana.CLI.Do("POST", path+"/leave", nil).Want(200)
		s.Drain()
		ben.Agent.Do("DELETE", path, nil).Want(403)
		ben.CLI.Do("DELETE", path, nil).Want(200)
		s.Drain()
		ben.Agent.MustTool("read_networks", nil).Is("memberOf.0.isPersonal", true).Is("memberOf.0.networkId", ben.ID).Is("owns", []any{})
		ben.CLI.Do("DELETE", "/api/networks/"+ben.ID, nil).Want(403)
		ana.CLI.Do("POST", "/api/networks/"+ben.ID+"/join", nil).Want(404)

		ana.CLI.Do("POST", "/api/network-requests", apitest.M{"name": "Open", "joinPolicy": "anyone"}).Is("request.status", "approved")
		ben.CLI.Do("GET", "/api/networks/discovery/public", nil).Is("networks.0.title", "Open").Is("networks.0.user.name", "ana")
	}, apitest.NoEncoder)
}

func TestOwnersLeavingAtOnceKeepOne(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		_, path := foundNetwork(ana, "Makers", "anyone", ben)
		ana.CLI.Do("PATCH", path+"/members/"+ben.ID, apitest.M{"permissions": []string{"owner"}}).Want(200)
		var leaving sync.WaitGroup
		for _, owner := range []*apitest.User{ana, ben} {
			leaving.Go(func() { owner.CLI.Do("POST", path+"/leave", nil) })
		}
		leaving.Wait()
		ana.CLI.Do("GET", path, nil).Is("network.memberCount", 1)
	}, apitest.NoEncoder)
}

func TestJoiningSaysWhetherExistingIntentsAreShared(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben, cal := s.User("ana"), s.User("ben"), s.User("cal")
		_, path := foundNetwork(ana, "Makers", "anyone", ben)
		cal.CLI.Do("POST", path+"/join", apitest.M{"autoAssign": true}).Want(200)
		ben.CLI.Do("PATCH", path+"/sharing", apitest.M{"autoAssign": true}).Want(200)
		events, err := s.Bus.After(t.Context(), access.System, 0, 1000)
		var got []string
		for _, event := range events {
			if event.Detail["existing"] == "true" {
				got = append(got, string(event.Type), event.Subject)
			}
		}
		if want := []string{"network.joined", cal.ID, "network.sharing_chosen", ben.ID}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}, apitest.NoEncoder)
}

func TestInvitingSomeoneGivesNoAccess(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		mal, vic := s.User("mal"), s.User("vic")
		vic.CLI.Do("PATCH", "/api/auth/profile/update", apitest.M{"name": "Victoria", "intro": "Beekeeper"}).Want(200)
		id, path := foundNetwork(mal, "Trap", "invite_only")
		for _, reply := range []*apitest.Reply{
			mal.CLI.Do("POST", path+"/members", apitest.M{"userId": vic.ID}).Want(200).Is("member.invited", true),
			mal.Agent.MustTool("create_network_membership", apitest.M{"networkId": id, "userId": vic.ID}).Is("invited", true),
			mal.CLI.Do("PATCH", path+"/members/"+vic.ID, apitest.M{"permissions": []string{"owner"}}).Want(200),
			mal.CLI.Do("GET", path+"/members", nil).Is("members.1", nil).Is("invited.0.userId", vic.ID),
			mal.CLI.Do("GET", "/api/users/"+vic.ID, nil).Want(404),
			mal.CLI.Do("GET", "/api/networks/search-users?q=vic", nil).Is("users", []any{}),
			mal.CLI.Do("POST", path+"/members/"+vic.ID+"/sign-in-link", nil).Want(409),
			mal.Agent.MustTool("read_user_contexts", apitest.M{"networkId": id}).Is("count", 0),
			mal.Agent.MustTool("read_network_memberships", apitest.M{"networkId": id, "userId": vic.ID}).Is("isMember", false),
		} {
			mustOmit(t, reply, "Victoria", "Beekeeper", vic.Email)
		}
		mustOmit(t, mal.CLI.Do("GET", "/api/networks/search-users?q="+vic.Email, nil).Is("users.0.id", vic.ID), "Victoria")
		mustOmit(t, mal.CLI.Do("POST", path+"/members/invite", apitest.M{"email": vic.Email}).Want(200).Is("alreadyMember", false), "Victoria")

		vic.Agent.MustTool("read_networks", nil).Is("invitations.0.invitedBy", "mal").Is("stats.memberOfCount", 1)
		vic.CLI.Do("POST", path+"/decline", nil).Want(200)
		vic.CLI.Do("POST", path+"/join", nil).Want(404)
		mal.CLI.Do("POST", path+"/members", apitest.M{"userId": vic.ID, "permissions": []string{"owner"}}).Want(200)
		vic.CLI.Do("POST", path+"/join", nil).Is("network.role", "owner")
		vic.CLI.Do("GET", "/api/networks/invitations", nil).Is("invitations", []any{})
		mustOmit(t, mal.CLI.Do("GET", "/api/users/"+vic.ID, nil).Is("user.intro", "Beekeeper"), vic.Email)
		mustOmit(t, mal.CLI.Do("GET", "/api/networks/search-users?q=VICT", nil).Is("users.0.name", "Victoria"), vic.Email)
	}, apitest.NoEncoder)
}

func TestRosterOnlyInvitesAClaimedAccount(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		root, vic, mal := s.Admin("root"), s.User("vic"), s.User("mal")
		decoy, _ := foundNetwork(mal, "club", "anyone")
		id, path := enrolClub(s, rosterRow("vic"), rosterRow("ben"), rosterRow("cal"))
		if id == decoy {
			t.Fatal("a user's network caught the roster")
		}
		root.CLI.Do("GET", path, nil).Is("network.role", "owner").Is("network.memberCount", 2)
		root.CLI.Do("GET", "/api/users/"+vic.ID, nil).Want(404)
		vic.CLI.Do("GET", "/api/networks/invitations", nil).Is("invitations.0.networkId", id)

		vic.CLI.Do("POST", path+"/join", nil).Want(200)
		enrolClub(s, rosterRow("vic"), rosterRow("ben"), rosterRow("cal"))
		parties, err := intent.Parties(t.Context(), s.DB().Read(), id, []string{vic.ID})
		if err != nil || parties[vic.ID].Bio != "" || len(parties[vic.ID].Intents) > 0 {
			t.Errorf("the roster wrote to a claimed account: %+v, %v", parties[vic.ID], err)
		}
		ben := s.User("ben")
		enrolClub(s, rosterRow("dee"))
		ben.CLI.Do("GET", path, nil).Is("network.memberCount", 3) // vic, ben and dee
	}, apitest.NoEncoder)
}

func TestSignInLinkIsForAnAccountKnownToOneNetwork(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		root, mal := s.Admin("root"), s.User("mal")
		_, club := enrolClub(s, rosterRow("ben"), rosterRow("cal"))
		_, trap := foundNetwork(mal, "Trap", "invite_only")
		members := root.CLI.Do("GET", club+"/members", nil)
		ben, cal := "/members/"+members.Str("members.0.userId"), "/members/"+members.Str("members.1.userId")
		claim := func(token string) *apitest.Reply {
			return s.Nobody.Do("POST", "/api/auth/claim", apitest.M{"token": token, "password": apitest.Password})
		}
		root.Agent.Do("POST", club+ben+"/sign-in-link", nil).Want(403)
		mal.CLI.Do("POST", club+ben+"/sign-in-link", nil).Want(404)
		mal.CLI.Do("POST", trap+ben+"/sign-in-link", nil).Want(404)
		token := root.CLI.Do("POST", club+ben+"/sign-in-link", nil).Str("token")

		mal.CLI.Do("POST", trap+"/members/invite", apitest.M{"email": "ben@example.org"}).Want(200)
		mal.CLI.Do("POST", trap+ben+"/sign-in-link", nil).Want(409)
		claim(token).Want(200).Is("user.name", "ben").Is("user.emailVouched", true)

		root.CLI.Do("DELETE", club+cal, nil).Want(200)
		mal.CLI.Do("POST", trap+"/members/invite", apitest.M{"email": "cal@example.org"}).Want(200)
		mal.CLI.Do("POST", trap+cal+"/sign-in-link", nil).Want(409)

		dee := mal.CLI.Do("POST", trap+"/members/invite", apitest.M{"email": "Dee@example.org"}).Want(201).Str("user.id")
		claim(mal.CLI.Do("POST", trap+"/members/"+dee+"/sign-in-link", nil).Str("token")).Is("user.email", "dee@example.org").Is("user.emailVouched", false)
	}, apitest.NoEncoder)
}

func TestLinkCodeLetsANewcomerSignUp(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		code := s.Admin("root").Agent.MustTool("create_network", apitest.M{"title": "Makers"}).Str("linkCode")
		form := apitest.M{"email": "ben@example.org", "name": "Ben", "password": apitest.Password, "inviteCode": "wrong"}
		s.Nobody.Do("POST", "/api/auth/sign-up", form).Want(404)
		form["inviteCode"] = code
		ben := s.Session(s.Nobody.Do("POST", "/api/auth/sign-up", form).Want(201).Str("token"))
		ben.Do("GET", "/api/networks", nil).Is("networks.0.title", "Makers")
	}, apitest.NoEncoder)
}

func TestScopedKeySeesNoOtherNetwork(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, zed := s.User("ana"), s.User("zed")
		inside, _ := foundNetwork(ana, "Inside", "invite_only")
		outside, path := foundNetwork(ana, "Elsewhere", "invite_only", zed)
		open, openPath := foundNetwork(zed, "Elsewhere too", "anyone")
		zed.CLI.Do("POST", openPath+"/members", apitest.M{"userId": ana.ID}).Want(200)
		code := zed.CLI.Do("GET", openPath, nil).Str("network.permissions.invitationLink.code")
		key := ana.NewAgent(apitest.AgentSpec{Network: inside})
		for _, reply := range []*apitest.Reply{
			key.MustTool("read_networks", nil).Is("stats.memberOfCount", 2),
			key.MustTool("read_network_memberships", nil),
			key.MustTool("read_user_contexts", apitest.M{"query": "z"}),
			key.Tool("read_network_memberships", apitest.M{"networkId": outside}).Refused("no such network"),
			key.Tool("read_user_contexts", apitest.M{"networkId": outside}).Refused("no such network"),
			key.Do("GET", "/api/networks", nil).Want(200),
			key.Do("GET", "/api/networks/discovery/public", nil).Want(200),
			key.Do("GET", "/api/networks/search-users?q="+zed.Email, nil).Want(200),
			key.Do("GET", "/api/users/"+zed.ID, nil).Want(404),
			key.Do("GET", path, nil).Want(404),
			key.Do("GET", path+"/members", nil).Want(404),
			key.Do("PUT", path, apitest.M{"title": "x"}).Want(403),
			key.Do("POST", openPath+"/join", nil).Want(403),
			key.Do("POST", "/api/networks/join", apitest.M{"code": code}).Want(404),
			key.Do("POST", "/api/networks", apitest.M{"title": "x"}).Want(403),
		} {
			mustOmit(t, reply, "Elsewhere", outside, open, zed.ID)
		}
		key.MustTool("update_network", apitest.M{"settings": apitest.M{"prompt": "Tools"}}).Is("network.networkId", inside)
	}, apitest.NoEncoder)
}

func TestFailedMembershipReadIsAnError(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		foundNetwork(ana, "Makers", "anyone", ben)
		s.Drain()
		s.Write(func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `ALTER TABLE memberships RENAME TO lost`)
			return err
		})
		ana.Agent.Tool("read_networks", nil).Refused("went wrong")
		ana.Agent.Tool("read_network_memberships", nil).Refused("went wrong")
		ana.CLI.Do("GET", "/api/networks", nil).Want(500)
		ana.CLI.Do("GET", "/api/users/"+ben.ID, nil).Want(500)
	}, apitest.NoEncoder)
}

func TestRoutesHoldAnAgentToItsAutonomyInNetworks(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		_, path := foundNetwork(ana, "Makers", "anyone")
		asks := ben.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution})
		approval := asks.Do("POST", path+"/join", apitest.M{"autoAssign": false}).Want(403).Str("approval.interactionId")
		ben.CLI.Do("GET", path, nil).Is("network.memberCount", 1)
		ben.Browser.Do("POST", "/api/approvals/"+approval+"/approve", nil).Want(200)
		ben.CLI.Do("GET", path, nil).Is("network.role", "member").Is("network.autoAssign", false)
	}, apitest.NoEncoder)
}

func TestDeletedOwnerHandsNetworksOver(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		_, shared := foundNetwork(ana, "Shared", "anyone", ben)
		_, empty := foundNetwork(ana, "Empty", "anyone")
		s.Drain()
		if err := s.Accounts.Delete(t.Context(), access.Person(ana.ID), apitest.Password); err != nil {
			t.Fatal(err)
		}
		ben.CLI.Do("GET", shared, nil).Is("network.role", "owner").Is("network.memberCount", 1)
		ben.CLI.Do("GET", empty, nil).Want(404)
		s.Drain()
	}, apitest.NoEncoder)
}
