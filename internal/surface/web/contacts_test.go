package web_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/internal/adapter/google/googletest"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

const linkedInExport = `Notes:
"When exporting your connection data, you may notice that some of the email addresses are missing, by their owners' choice."

First Name,Last Name,URL,Email Address,Company,Position,Connected On
Zoë,"Diaz, PhD",https://www.linkedin.com/in/zoe,Zoe@Example.org ,Kiln Co,Potter,05 Jan 2023
Yan,Li,https://www.linkedin.com/in/yan,,Looms,Weaver,5-Jan-26
,,,,,,06 Jan 2023
`

func contactsUpload(client *apitest.Client, content string) *apitest.Reply {
	return client.Do("POST", "/api/contacts/file", apitest.Upload{Field: "file", Name: "contacts", Content: []byte(content)})
}

// contactsOf gives an address book as one line.
func contactsOf(u *apitest.User) string {
	list := u.Agent.MustTool("list_contacts", nil)
	var all []string
	for i := range list.Len("contacts") {
		var facts []string
		for _, field := range []string{"name", "email", "otherEmails", "organisation", "title"} {
			if value := list.Get(fmt.Sprint("contacts.", i, ".", field)); value != nil && value != "" {
				facts = append(facts, fmt.Sprint(value))
			}
		}
		all = append(all, strings.Join(facts, "/"))
	}
	return strings.Join(all, "; ")
}

func TestContactFiles(t *testing.T) {
	t.Parallel()
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	if file, err := archive.Create("Export/Connections.csv"); err != nil {
		t.Fatal(err)
	} else if _, err := file.Write([]byte(linkedInExport)); err != nil || archive.Close() != nil {
		t.Fatal("no zip")
	}
	const fromLinkedIn = "Yan Li/Looms/Weaver; Zoë Diaz, PhD/zoe@example.org/Kiln Co/Potter"
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		for _, c := range []struct{ name, file, want string }{
			{"LinkedIn", linkedInExport, fromLinkedIn},
			{"LinkedIn's zip", zipped.String(), fromLinkedIn},
			{
				"Google", "First Name,Middle Name,Last Name,Phonetic First Name,Organization Name,Organization Title,Notes,E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Label,E-mail 2 - Value\r\n" +
					"Zoë,M,Diaz,Zo-ee,Kiln Co,Potter,\"Two\r\nlines\",* Home,z@example.org ::: zd@example.org,Work,zoe@example.com\r\n",
				"Zoë M Diaz/z@example.org/[zd@example.org zoe@example.com]/Kiln Co/Potter",
			},
			{
				"Google, older", "Name,Given Name,Family Name,E-mail 1 - Type,E-mail 1 - Value,Organization 1 - Name,Organization 1 - Title\nZoë Diaz,Zoë,Diaz,* ,z@example.org,Kiln Co,Potter\n",
				"Zoë Diaz/z@example.org/Kiln Co/Potter",
			},
			{"a spreadsheet's", "Name;E-mail\nZo\xeb Diaz;z@example.org\n;\nAna;ana@example.org\nYan;nowhere\n", "Zoë Diaz/z@example.org"},
			{
				"vCard 2.1", "BEGIN:VCARD\r\nVERSION:2.1\r\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Diaz;Zo=C3= \r\n=AB;;;\r\nEMAIL;HOME:z@example.org\r\nEMAIL;PREF;INTERNET:zoe@example.com\r\n" +
					"PHOTO;ENCODING=BASE64;JPEG:/9j/4A\r\n AQSkZ\r\n\r\nEND:VCARD\r\n",
				"Zoë Diaz/zoe@example.com/[z@example.org]",
			},
			{
				"vCard 3 and 4", "BEGIN:VCARD\nVERSION:3.0\nFN:Diaz\\, Zoë\nORG:Kiln Co;Glazes\nitem1.EMAIL;type=INTERNET:z@exam\n ple.org\nEND:VCARD\n" +
					"BEGIN:VCARD\nVERSION:4.0\nFN:Yan Li\nTITLE:Weaver\nEMAIL;PREF=2:y@example.org\nEMAIL;TYPE=\"work,home\";PREF=1:yan@example.com\nEND:VCARD\nBEGIN:VCARD\nEMAIL:cut@example.or",
				"Diaz, Zoë/z@example.org/Kiln Co; Yan Li/yan@example.com/[y@example.org]/Weaver",
			},
		} {
			added := contactsUpload(ana.CLI, c.file).Want(200).Get("newContacts")
			contactsUpload(ana.CLI, c.file).Want(200).Is("newContacts", 0).Is("existingContacts", added)
			if got := contactsOf(ana); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
			ana.CLI.Do("DELETE", "/api/contacts", nil).Want(200)
		}
		for file, want := range map[string]string{
			"": "empty", "Name,Phone\nZoe,1": "no column of addresses", "Name,Email\nYan,y@example.org\n\"Zoe,z@example.org\nXi,x@example.org\n": "Line 3 opens a quote",
		} {
			contactsUpload(ana.CLI, file).Want(400).Refused(want)
		}
		ana.Agent.MustTool("list_contacts", nil).Is("count", 0)
		contactsUpload(ana.CLI, linkedInExport).Is("withoutEmail", 1).Is("skippedRows.0.reason", "no email address").Is("skippedRows.0.rows", []int{7})
	}, apitest.NoEncoder)
}

func contactsRows(s *apitest.Server, table string) (count int) {
	if err := s.DB().Read().QueryRowContext(s.T.Context(), "SELECT count(*) FROM "+table).Scan(&count); err != nil {
		s.T.Fatal(err)
	}
	return count
}

func TestContactsArePrivateAndRevealNoAccount(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo, cy := s.User("ana"), s.User("bo"), s.User("cy")
		club := ana.Browser.MustTool("create_network", apitest.M{"title": "Club", "joinPolicy": "anyone"}).Str("networkId")
		bo.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
		ana.Agent.MustTool("add_contact", apitest.M{"email": bo.Email}).Is("userId", bo.ID).Is("isNewGhost", false)

		// Cy has an account and no network with Ana. Di has no account. The two must look alike.
		var ghost string
		for _, email := range []string{cy.Email, "di@example.org"} {
			ghost = ana.Agent.MustTool("add_contact", apitest.M{"email": email, "name": "Émile"}).Is("isNewGhost", true).Str("userId")
			ana.Agent.MustTool("search_contacts", apitest.M{"query": "emile " + email}).Is("count", 1).Is("contacts.0.isMember", false)
			ana.CLI.Do("GET", "/api/users/"+ghost, nil).Want(404)
		}
		agentsPage(t, ana.CLI.Do("GET", "/api/contacts", nil).Want(200), "!"+cy.ID)
		if accounts := contactsRows(s, "users"); accounts != 3 {
			t.Errorf("there are %d accounts to enrich, match or mail", accounts)
		}
		cy.Browser.MustTool("create_network_membership", apitest.M{"networkId": club})
		ana.Agent.MustTool("search_contacts", apitest.M{"query": cy.Email}).Is("contacts.0.userId", cy.ID)

		bo.Agent.MustTool("list_contacts", nil).Is("count", 0)
		bo.Agent.Tool("remove_contact", apitest.M{"contactUserId": ghost}).Refused("no such contact")
		ana.NewAgent(apitest.AgentSpec{Network: club}).Do("GET", "/api/contacts", nil).Want(403)
		ana.Agent.Tool("add_contact", apitest.M{"email": "nowhere"}).Refused("no email address")
		ana.Agent.MustTool("import_contacts", apitest.M{"contacts": []apitest.M{{"email": "DI@example.org"}, {"email": "ed@example.org", "name": "<img src=x>"}, {"name": "Flo"}}}).
			Is("imported", 2).Is("newContacts", 1).Is("existingContacts", 1).Is("skipped", 1)
		ana.Agent.MustTool("remove_contact", apitest.M{"contactUserId": ghost}).Is("removed", true)
		agentsPage(t, ana.Browser.Do("GET", "/contacts", nil).Want(200), "&lt;img", "!di@example.org")
		ana.Agent.Tool("import_gmail_contacts", nil).Refused("not set up for Google")
		ana.CLI.Do("GET", "/api/auth/export", nil).Is("contacts.2.email", "ed@example.org")
		ana.Browser.MustTool("delete_network", apitest.M{"networkId": club})
		ana.Agent.MustTool("search_contacts", apitest.M{"query": cy.Email}).Is("contacts.0.isMember", false)
		ana.Browser.Do("DELETE", "/api/auth/account", apitest.M{"password": apitest.Password}).Want(200)
		if left := contactsRows(s, "contacts"); left != 0 {
			t.Errorf("%d contacts outlived their owner", left)
		}
	}, apitest.NoEncoder)
}

const contactsKey = "a key for credentials, which PostgreSQL needs"

func withGoogle(fake *googletest.Server) apitest.Option {
	return apitest.Configure(func(c *app.Config) { c.Google, c.Connection.SecretKey = fake.Config, contactsKey })
}

// googleConsents goes through Google's page, and returns the path that it sends the person back to.
func googleConsents(s *apitest.Server, u *apitest.User, purpose string) string {
	s.T.Helper()
	request, _ := http.NewRequestWithContext(s.T.Context(), http.MethodGet, u.Browser.Do("GET", "/google/allow?next=/google&for="+purpose, nil).Want(303).Header.Get("Location"), nil)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.Body.Close() != nil {
		s.T.Fatal(err)
	}
	return strings.TrimPrefix(response.Header.Get("Location"), s.URL)
}

func googlePeople(a *googletest.Account) {
	person := func(name, email string) googletest.M {
		return googletest.M{"names": []googletest.M{{"displayName": name}}, "emailAddresses": []googletest.M{{"value": email}}}
	}
	a.Saved = []googletest.M{person("Zoë Diaz", "z@example.org"), {"resourceName": "people/c2"}}
	a.Others = []googletest.M{person("zd", "z@example.org"), person("Yan", "y@example.org")}
}

func TestContactsFromGoogle(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		fake := googletest.Start(t)
		fake.With(googlePeople)
		s := apitest.Start(t, config, apitest.NoEncoder, withGoogle(fake))
		ana, bo := s.User("ana"), s.User("bo")
		unconnected := func() {
			t.Helper()
			ana.Agent.MustTool("import_gmail_contacts", nil).Is("requiresAuth", true).Is("authUrl", s.URL+"/google")
		}
		allow := func(how func(*googletest.Account), notice string) {
			t.Helper()
			fake.With(how)
			if got := ana.Browser.Do("GET", googleConsents(s, ana, "contacts"), nil).Want(303).Header.Get("Set-Cookie"); !strings.Contains(got, url.QueryEscape(notice)) {
				t.Fatalf("got %s, want %q", got, notice)
			}
		}
		bo.Browser.Do("GET", googleConsents(s, ana, "contacts"), nil).Want(400)
		allow(func(a *googletest.Account) { a.Declines = true }, "no permission")
		allow(func(a *googletest.Account) { a.Declines, a.Unticked = false, "readonly" }, "leave its box ticked")
		unconnected()

		allow(func(a *googletest.Account) { a.Unticked, a.Trouble = "other.readonly", 429 }, "connected")
		ana.Agent.Tool("import_gmail_contacts", nil).Refused("Quota exceeded")
		fake.With(func(a *googletest.Account) { a.Trouble = 0 })
		ana.Agent.MustTool("import_gmail_contacts", nil).Is("newContacts", 1).Is("skipped", 1)
		allow(func(a *googletest.Account) { a.Unticked = "" }, "connected")
		ana.Agent.MustTool("import_gmail_contacts", nil).Is("newContacts", 1)
		if got := contactsOf(ana); got != "Yan/y@example.org; Zoë Diaz/z@example.org" {
			t.Error(got)
		}
		agentsPage(t, ana.CLI.Do("GET", "/api/auth/export", nil).Is("google.0.purpose", "contacts"), "!1//")

		fake.With(func(a *googletest.Account) { clear(a.Grants) })
		unconnected()
		allow(googlePeople, "connected")
		revoked := func(a *googletest.Account) {
			if len(a.Grants) > 0 {
				t.Error("Google still has a grant")
			}
		}
		ana.CLI.Do("DELETE", "/api/google", nil).Is("revoked", true)
		fake.With(revoked)
		unconnected()

		allow(googlePeople, "connected")
		ana.Browser.Do("DELETE", "/api/auth/account", apitest.M{"password": apitest.Password}).Want(200)
		s.Drain()
		fake.With(revoked)
	})
}

func TestContactsInABrowser(t *testing.T) {
	fake := googletest.Start(t)
	fake.With(googlePeople)
	s := start(t, apitest.NoEncoder, withGoogle(fake))
	file := filepath.Join(t.TempDir(), "Connections.csv")
	if err := os.WriteFile(file, []byte(linkedInExport), 0o600); err != nil {
		t.Fatal(err)
	}
	tab := webtest.Open(s, s.User("Ana Ruiz")).Go("/settings").Press("Contacts").See("No contacts yet")
	tab.Fill("Email", "bo@example.org").Fill("Name", "Bo Lindqvist").Enter().See("Added Bo Lindqvist.")
	tab.Press("Import").See("From a file").Press("Connect Google").See("Google is connected.").Check("contacts-import")
	tab.Attach("File", file).Press("Import the file").See("Added 2 contacts").See("Line 7").Check("contacts-report")
	tab.Go("/contacts/import").Press("Import from Google").See("Added 2 contacts").Press("See your contacts").See("5 contacts").Check("contacts")
	tab.Press("Remove Bo Lindqvist").See("4 contacts").Fill("Search contacts", "weaver").Enter().See("1 contact")
	tab.Go("/google").See("Allowed").Check("google").Press("Disconnect Google").See("Disconnected.")
}
