package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"parley/internal/app"
	"parley/internal/surface/api/apitest"
)

const organiserGuests = `name,email,looking_for,offering
Ana Ruiz,ana@example.org,A bookkeeper for my bakery,
Bo Lind,bo@example.org,,Bookkeeper for a bakery or a shop
=cmd<script>x</script>,cy@example.org,A harpsichord tuner,
`

func (d organiserDesk) wantSheets(want string) {
	d.s.T.Helper()
	if got := d.scalar(`SELECT count(content) FROM roster_uploads`); got != want {
		d.s.T.Errorf("the store holds %s sheets, want %s", got, want)
	}
}

func TestARosterComesInOnceAndItsLinksHoldUntilReplaced(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		d := organiserOf(s, s.User("Noor"), "Makers")
		d.read("/dashboard", "Intents 0", "No introductions yet")
		d.send(organiserGuests).Want(303)
		if page := d.Browser.Do("GET", d.path+"/roster", nil).Text; strings.Contains(page, "<script>x") {
			t.Error("a cell became markup")
		}
		form := d.form()
		d.stopJobs()
		d.Browser.Do("POST", form, organiserConfirm).Want(303)
		d.Browser.Do("POST", form, organiserConfirm).Want(409)
		d.send(organiserGuests).Want(409)
		d.read("/roster", "Bringing in guests.csv")
		d.read("/dashboard", "Intents 0")
		s.Restart()
		d.read("/dashboard")
		s.Drain()
		d.read("/roster", "Added 3 Updated 0")
		d.read("/dashboard", "Intents 3", "Introductions 1", "A harpsichord tuner")
		d.wantSheets("0")

		d.enrol(strings.Replace(organiserGuests, "harpsichord", "piano", 1))
		d.read("/roster", "Added 0 Updated 1 Unchanged 2")
		d.read("/dashboard", "among 4 members", "A piano tuner")

		claim := func(link string) error {
			_, err := s.Accounts.Claim(t.Context(), "test", strings.TrimPrefix(link, s.URL+"/claim/"), apitest.Password)
			return err
		}
		old, links := d.table("POST", "/roster/links.csv"), map[string][]string{}
		for _, row := range d.table("POST", "/roster/links.csv") {
			links[row[1]] = row
		}
		if len(links) != 3 || links["cy@example.org"][0] != "'=cmd<script>x</script>" {
			t.Fatalf("links: %q", links)
		}
		d.read("/roster", "Replace link")
		d.Browser.Do("GET", d.path+"/roster/links.csv", nil).Want(404)
		if claim(old[0][2]) == nil {
			t.Error("a replaced link still works")
		}
		if err := claim(links["ana@example.org"][2]); err != nil {
			t.Error("viewing a page voided a link:", err)
		}
		if left := d.table("POST", "/roster/links.csv"); len(left) != 2 {
			t.Errorf("after one claim: %q", left)
		}

		rival := organiserOf(s, s.User("Rex"), "Rivals")
		rival.enrol(organiserGuests)
		rival.read("/roster", "Added 0", "Invited 2 Held back 1", "no admin has vouched", "Another organiser listed")
		if got := rival.table("POST", "/roster/links.csv"); len(got) != 0 {
			t.Errorf("another organiser got %q", got)
		}
		rival.Browser.Do("POST", rival.path+"/roster/links", url.Values{"member": {d.idOf("Bo Lind")}}).Want(404)

		d.send("name,email,offering\nDee,dee@example.org,Pottery classes").Want(303)
		rival.Browser.Do("POST", strings.Replace(d.form(), d.id, rival.id, 1), organiserConfirm).Want(409)
		d.Browser.Do("POST", d.form(), url.Values{"confirm": {"on"}, "remove": {"on"}}).Want(303)
		s.Drain()
		d.read("/roster", "Added 1", "Removed 2")
	}, apitest.NoEncoder)
}

func TestASheetIsCorrectedBoundedAndErased(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		d := organiserOf(s, s.User("Noor"), "Makers")
		organiserHolds(t, d.send("%PDF-1.7").Want(400).Text, "This is a PDF")
		organiserHolds(t, d.send("").Want(400).Text, "The file is empty")

		book := excelize.NewFile()
		for _, sheet := range []string{"Spring", "Autumn"} {
			_, _ = book.NewSheet(sheet) // the reading below would show a failure
			_ = book.SetSheetRow(sheet, "A1", &[]string{"name", "email", "looking_for"})
			_ = book.SetSheetRow(sheet, "A2", &[]string{sheet + " Lee", sheet + "@example.org", "A plumber"})
		}
		workbook, err := book.WriteToBuffer()
		if err != nil {
			t.Fatal(err)
		}
		for _, stuck := range []struct {
			sheet, problem string
			mend           url.Values
			then           string
		}{
			{workbook.String(), "both hold a roster", url.Values{"sheets": {"Autumn"}}, "Autumn Lee"},
			{"name,email,email,looking_for\nAna,a@example.org,b@example.org,A vet", "different email addresses", url.Values{"column-1-B": {"ignore"}}, "1 person"},
			{"name,email,Q7\nAna,a@example.org,A vet for my old dog", "No column says", url.Values{"column-1-C": {"looking_for"}}, "1 person"},
		} {
			d.send(stuck.sheet).Want(303)
			d.Browser.Do("POST", d.form(), organiserConfirm).Want(303)
			if page := d.read("/roster", stuck.problem); strings.Contains(page, "--") {
				t.Errorf("the page names a flag: %s", page)
			}
			d.Browser.Do("POST", d.form(), stuck.mend).Want(303)
			if strings.Contains(d.read("/roster", stuck.then), stuck.problem) {
				t.Errorf("%v did not mend: %s", stuck.mend, stuck.problem)
			}
		}
		d.wantSheets("1")
		d.Browser.Do("POST", d.form(), organiserConfirm).Want(303)
		s.Drain()
		d.read("/dashboard", "A vet for my old dog")

		d.send(organiserGuests).Want(303)
		organiserHolds(t, d.Browser.Do("POST", d.form(), organiserConfirm).Want(429).Text, "3 rows a day")
		var other organiserDesk
		for i, status := range []int{303, 303, 409} {
			other = organiserOf(s, d.User, fmt.Sprint("Club ", i))
			other.send(organiserGuests).Want(status)
		}
		d.Browser.MustTool("delete_network", apitest.M{"networkId": d.id})
		s.Sweep()
		d.wantSheets("2")
		s.Advance(25 * time.Hour)
		s.Sweep()
		d.wantSheets("0")
		other.enrol(organiserGuests)
		other.read("/roster", "Added 3")
	}, apitest.NoEncoder, apitest.Configure(func(c *app.Config) { c.Limits.RosterRowsPerDay = 3 }))
}

func TestAnUploadFailsWholeIfItsOrganiserNoLongerOwnsTheNetwork(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		d, heir := organiserOf(s, s.User("Noor"), "Makers"), s.User("Hal")
		d.admit(heir)
		d.send(organiserGuests).Want(303)
		d.stopJobs()
		d.Browser.Do("POST", d.form(), organiserConfirm).Want(303)
		d.setRole(heir, "owner")
		d.setRole(d.User, "member")
		s.Restart()
		s.Drain()
		d.User = heir
		d.read("/roster", "Nothing from guests.csv was added", "2 members")
		d.wantSheets("0")
	}, apitest.NoEncoder)
}

func TestASheetThatIsConfirmedLateOutlastsTheSweep(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		d := organiserOf(s, s.User("Noor"), "Makers")
		d.send(organiserGuests).Want(303)
		s.Advance(23 * time.Hour)
		d.stopJobs()
		d.Browser.Do("POST", d.form(), organiserConfirm).Want(303)
		s.Advance(2 * time.Hour)
		if err := s.Uploads.Sweep(t.Context()); err != nil {
			t.Fatal(err)
		}
		s.Restart()
		s.Drain()
		d.read("/roster", "Added 3")
	}, apitest.NoEncoder)
}
