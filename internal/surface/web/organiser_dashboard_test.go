package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"parley/internal/core/access"
	"parley/internal/discovery/opportunity"
	"parley/internal/surface/api/apitest"
)

func (d organiserDesk) admit(member *apitest.User) {
	d.s.T.Helper()
	d.Browser.MustTool("create_network_membership", apitest.M{"networkId": d.id, "userId": member.ID})
	member.Browser.MustTool("create_network_membership", apitest.M{"networkId": d.id})
}

func (d organiserDesk) setRole(member *apitest.User, role string) {
	d.s.T.Helper()
	d.Browser.Do("PATCH", "/api/networks/"+d.id+"/members/"+member.ID, apitest.M{"permissions": []string{role}}).Want(200)
}

// everything returns all that the dashboard and the exports say, once counted anew.
func (d organiserDesk) everything() string {
	d.s.T.Helper()
	d.s.Advance(time.Minute)
	for strings.Contains(d.Browser.Do("GET", d.path+"/dashboard", nil).Want(200).Text, "data-poll") {
		time.Sleep(10 * time.Millisecond)
	}
	all := fmt.Sprint(d.read("/dashboard"), d.table("GET", "/export/members.csv"), d.table("GET", "/export/introductions.csv"))
	book, err := excelize.OpenReader(strings.NewReader(d.Browser.Do("GET", d.path+"/export/network.xlsx", nil).Want(200).Text))
	if err != nil {
		d.s.T.Fatal(err)
	}
	for _, sheet := range []string{"Members", "Introductions"} {
		rows, err := book.GetRows(sheet)
		if err != nil {
			d.s.T.Fatal(err)
		}
		all += fmt.Sprint(rows)
	}
	return all
}

func TestAnOrganiserLearnsNothingPrivate(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		d := organiserOf(s, s.User("Noor"), "Makers")
		d.enrol(`name,email,looking_for,offering
Ana,ana@example.org,A bookkeeper for my bakery,
Bo,bo@example.org,Not interested in zeppelins,Bookkeeper for a bakery or a shop
Cy,cy@example.org,A violin teacher,
Di,di@example.org,,Violin teacher
Ed,ed@example.org,,Divorce lawyer
Flo,flo@example.org,A wedding photographer,
Gus,gus@example.org,A harpsichord tuner,
`)
		ana, bo, cy, di, gus := s.User("Ana"), s.User("Bo"), s.User("Cy"), s.User("Di"), s.User("Gus")
		state := func(u *apitest.User, text string, incognito bool) {
			u.Browser.MustTool("create_intent", apitest.M{"description": text, "networkId": d.id, "incognito": incognito})
			s.Drain()
		}
		state(gus, "I need a divorce lawyer", true)
		state(gus, "I need a vet for my quokka", true)
		state(d.User, "I offer my work as a wedding photographer", false)
		if got := d.scalar(`SELECT count(*) FROM opportunities WHERE status = 'pending'`); got != "4" {
			t.Fatalf("%s introductions were made, want 4", got)
		}
		if got := d.scalar(`SELECT side FROM intents WHERE text LIKE '%zeppelin%'`); got != "limit" {
			t.Fatalf("the planted limit is read as %s", got)
		}
		decide := func(u *apitest.User, answer opportunity.Status) opportunity.View {
			id := d.scalar(`SELECT id FROM opportunities WHERE agreed_at > 0 AND $1 IN (seeker_id, provider_id)`, u.ID)
			view, err := s.Opportunities.Decide(t.Context(), access.Person(u.ID), id, answer)
			if err != nil {
				t.Fatal(err)
			}
			s.Drain()
			return view
		}
		decide(ana, opportunity.Accepted)
		chat := decide(bo, opportunity.Accepted).ConversationID
		ana.Browser.Do("POST", "/api/conversations/"+chat+"/messages", apitest.M{"parts": []apitest.M{{"type": "text", "text": "marzipan"}}}).Want(201)

		waiting := d.everything()
		organiserHolds(t, waiting, "Introductions 3", "Accepted 1", "A harpsichord tuner")
		for _, secret := range []string{"quokka", "need a divorce", "zeppelin", "marzipan"} {
			if strings.Contains(waiting, secret) {
				t.Errorf("%q is shown: %s", secret, waiting)
			}
		}
		// Not the incognito pair, nor the one that waits for Flo's yes before Noor may know of it.
		pairs := map[string]bool{}
		for _, row := range d.table("GET", "/export/introductions.csv") {
			pairs[row[0]+" "+row[2]] = row[5] != ""
		}
		if got := fmt.Sprint(pairs); got != "map[Ana Bo:true Cy Di:false]" {
			t.Errorf("exported %s", got)
		}
		decide(cy, opportunity.Accepted)
		decide(di, opportunity.Rejected)
		if passed := d.everything(); passed != waiting {
			t.Errorf("a pass shows:\n%s\n%s", waiting, passed)
		}

		gus.Browser.MustTool("update_intent", apitest.M{"intentId": d.scalar(`SELECT id FROM intents WHERE text LIKE '%harpsichord%'`), "incognito": true})
		if strings.Contains(d.read("/dashboard"), "harpsichord") {
			t.Error("the kept figures show an intent that has turned incognito")
		}

		report := ana.Browser.MustTool("report_person", apitest.M{"userId": bo.ID, "text": "<b>rude</b>"}).Str("reportId")
		d.read("/reports", "<b>rude</b>")
		stranger := s.User("Stranger")
		for _, route := range []string{
			"GET /roster", "POST /roster", "POST /roster/sheets/x", "POST /roster/discard", "POST /roster/links", "POST /roster/links.csv",
			"GET /dashboard", "GET /export/members.csv", "GET /reports", "POST /reports/" + report + "/suspend",
		} {
			method, path, _ := strings.Cut(route, " ")
			stranger.Browser.Do(method, d.path+path, url.Values{"member": {bo.ID}}).Want(404)
			cy.Browser.Do(method, d.path+path, url.Values{"member": {bo.ID}}).Want(403)
		}
		bo.Browser.Do("POST", d.path+"/reports/"+report+"/resolve", url.Values{}).Want(404)
		d.Browser.Do("POST", d.path+"/reports/"+report+"/suspend", url.Values{"member": {bo.ID}}).Want(303)
		d.read("/reports", "Nothing to look into", "7 members")
		d.read("/reports?show=resolved", "<b>rude</b>")
	}, apitest.NoEncoder)
}
