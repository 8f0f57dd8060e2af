package web_test

import (
	"encoding/csv"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

// organiserDesk is an owner at the pages of a network.
type organiserDesk struct {
	*apitest.User
	s        *apitest.Server
	id, path string
}

func organiserOf(s *apitest.Server, owner *apitest.User, title string) organiserDesk {
	s.T.Helper()
	id := owner.Agent.MustTool("create_network", apitest.M{"title": title}).Str("networkId")
	return organiserDesk{owner, s, id, "/networks/" + id}
}

var (
	organiserMarkup = regexp.MustCompile(`(<[^>]*>|\s)+`)
	organiserSheet  = regexp.MustCompile(`action="([^"]*/roster/sheets/[^"]*)"`)
)

// read returns a page's words, and fails the test unless they hold each of the texts.
func (d organiserDesk) read(page string, texts ...string) string {
	d.s.T.Helper()
	words := html.UnescapeString(organiserMarkup.ReplaceAllString(d.Browser.Do("GET", d.path+page, nil).Want(200).Text, " "))
	organiserHolds(d.s.T, words, texts...)
	return words
}

func organiserHolds(t *testing.T, whole string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(whole, text) {
			t.Errorf("%q is missing from: %s", text, whole)
		}
	}
}

func (d organiserDesk) send(sheet string) *apitest.Reply {
	d.s.T.Helper()
	return d.Browser.Do("POST", d.path+"/roster", apitest.Upload{Field: "sheet", Name: "guests.csv", Content: []byte(sheet)})
}

// form returns where the columns of the waiting sheet are posted.
func (d organiserDesk) form() string {
	d.s.T.Helper()
	found := organiserSheet.FindStringSubmatch(d.Browser.Do("GET", d.path+"/roster", nil).Text)
	if found == nil {
		d.s.T.Fatal("no sheet waits to be checked")
	}
	return found[1]
}

var organiserConfirm = url.Values{"confirm": {"on"}}

func (d organiserDesk) enrol(sheet string) {
	d.s.T.Helper()
	d.send(sheet).Want(303)
	d.Browser.Do("POST", d.form(), organiserConfirm).Want(303)
	d.s.Drain()
}

// stopJobs keeps work waiting until the server restarts.
func (d organiserDesk) stopJobs() {
	d.s.T.Helper()
	if err := d.s.Jobs.Stop(d.s.T.Context()); err != nil {
		d.s.T.Fatal(err)
	}
}

func (d organiserDesk) scalar(query string, args ...any) (value string) {
	d.s.T.Helper()
	if err := d.s.DB().Read().QueryRowContext(d.s.T.Context(), query, args...).Scan(&value); err != nil {
		d.s.T.Fatal(err)
	}
	return value
}

func (d organiserDesk) idOf(name string) string {
	return d.scalar(`SELECT id FROM users WHERE name = $1`, name)
}

func (d organiserDesk) table(method, file string) [][]string {
	d.s.T.Helper()
	text := d.Browser.Do(method, d.path+file, url.Values{}).Want(200).Text
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF"))).ReadAll()
	if err != nil {
		d.s.T.Fatal(err)
	}
	return rows[1:]
}

func TestAnOrganiserGoesFromUploadToDashboard(t *testing.T) {
	s := start(t)
	d := organiserOf(s, s.Admin("Noor Haddad"), "Bristol Makers")
	sheet := `Full name,Email,About you,City,Anything else?,What can you offer?,T-shirt size
Imogen Achterberg,imogen@example.org,"Baker and owner of two shops",Bristol,A bookkeeper who can take VAT returns and payroll off my hands,Catering for small events,M
Tendai Marufu,tendai@example.org,"Bookkeeper for cafés and small shops",Bristol,A sign painter for my office door,"Monthly bookkeeping, VAT returns and payroll",L
Ffion Prydderch,ffion@example.org,"Signwriter, third generation",Bristol,,"Hand-painted shop signs, gold leaf on glass",S
Ravi Menon,ravi at example,Retired engineer,Bath,Someone who can tune a harpsichord,,M
Sam Okafor,sam.okafor@example.org,Photographer,Bristol,A studio to share,Product photography,M
`
	sam := s.User("Sam Okafor")
	file := filepath.Join(t.TempDir(), "guests.csv")
	if err := os.WriteFile(file, []byte(sheet), 0o600); err != nil {
		t.Fatal(err)
	}
	tab := webtest.Open(s, d.User).Go(d.path + "/roster").Check("roster")
	tab.Eval(`() => {
		const dataTransfer = new DataTransfer()
		dataTransfer.items.add(new File(["name,looking_for\nAna,A plumber"], "dropped.csv"))
		document.querySelector("[data-drop] strong").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}))
	}`)
	tab.See("dropped.csv · 1 person").Press("Discard").See("The sheet is erased.")

	tab.Attach("Roster file", file).Press("Read the sheet").See("guests.csv · 5 people").See("is not an email address").Check("roster-columns")
	if got := tab.Value("Anything else?"); got == "looking_for" {
		t.Fatal("the column needs no correcting")
	}
	d.stopJobs()
	tab.Choose("Anything else?", "What they seek").Press("Add and match").See("Bringing in guests.csv").Check("roster-progress")
	s.Restart()
	tab.See("Your roster is in").See("Added 4").See("Invited 1").See("5 members").Check("roster-outcome")

	tab.Press("Make link for Imogen Achterberg").See("Copy them now").Check("roster-links")
	link := tab.Eval(`() => document.querySelector(".copyable pre").textContent`)
	member := webtest.Open(s, nil).Go(link).Fill("assword", apitest.Password).Enter()
	member.Until("a session", `() => !location.pathname.startsWith("/claim")`).Go("/introductions").See("Tendai Marufu")

	tab.Go(d.path + "/roster").Press("See the dashboard").See("Introductions 2").See("tune a harpsichord").Check("dashboard")

	sam.Browser.MustTool("create_network_membership", apitest.M{"networkId": d.id})
	tab.Press("Reports").See("Nothing to look into")
	sam.Browser.MustTool("report_person", apitest.M{"userId": d.idOf("Ravi Menon"), "text": "He keeps writing to me after I asked him to stop."})
	tab.See("He keeps writing").Check("reports").Press("Suspend").See("They are suspended").Press("Show resolved").See("Ravi Menon")
}
