package enrichment_test

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"parley/internal/adapter/format"
	"parley/internal/core/access"
	"parley/internal/surface/api/apitest"
)

var martasFacts = []string{
	"Data engineer with nine years of experience in logistics",
	"I work as Senior Data Engineer at Fretado Lda (since 2021)",
	"I built a streaming pipeline that tracks 40,000 parcels a day",
	"I am responsible for hiring and mentoring four engineers",
	"I worked as Data Analyst at Norte Bank (2016–2021)",
	"I automated the monthly fraud report",
	"My education includes MSc Computer Science, University of Porto (2014–2016)",
	"I speak Portuguese (native)", "I speak English (fluent)",
	"I am skilled in Python", "I am skilled in Go", "I am skilled in SQL", "I am skilled in AWS (Glue, Redshift)",
	"I am interested in Sailing", "I am interested in choral singing",
}

func export(t *testing.T, name string) []byte {
	t.Helper()
	exported, err := new(format.Converter).Export(t.Context(), name, "CV", string(sample(t, "cv.md")))
	if err != nil {
		t.Fatal(err)
	}
	return exported.Data
}

func TestACVGivesTheSameDraftInEveryFormatWithNoModel(t *testing.T) {
	s := start(t, apitest.NoEncoder)
	ana := s.User("ana")
	for _, name := range []string{"md", "docx", "html", "txt", "pdf"} {
		draft := ana.CLI.Do("POST", "/api/enrichment/files", file("cv."+name, export(t, name))).Want(200)
		draft.Is("source", "cv."+name).Is("result.premises", martasFacts).Is("result.draftedBy", "local").
			Is("result.profile.name", "Marta Oliveira").Is("result.profile.location", "Porto, Portugal").
			Is("result.wishesSkipped", []string{"Looking for a co-founder for a climate start-up"})
		says(t, draft.Text, "!example.org", "!345 678", "!Flores", "!March", "!CB123", "!Rui")
	}

	typed := ana.Agent.MustTool("draft_profile_from_file", M{"fileName": "cv.txt", "contentBase64": sample(t, "cv.txt")})
	typed.Is("result.profile.name", "Tom Okafor").Is("result.profile.location", "Leeds").Is("result.items.1.days", 30).Is("result.premises", []string{
		"Registered nurse with a background in intensive care and a strong record of training junior staff",
		"I am in Manchester this month",
		"I work as Charge Nurse at St James's Hospital (since 2019)",
		"I led a night team of twelve on a ward of thirty beds and introduced a handover checklist",
		"My work includes: Wound care and tracheostomy management",
		"I worked as Staff Nurse at Bradford Royal Infirmary (2015–2019)",
		"My education includes BSc Adult Nursing, University of Leeds (2012–2015)",
		"I am skilled in Triage", "I am skilled in venepuncture", "I am skilled in teaching", "I am interested in Fell running",
	})
	ana.CLI.Do("POST", "/api/enrichment/files", file("cv.txt", sample(t, "sidebar.txt"))).
		Is("result.profile.name", "Jan Novak").Is("result.profile.location", "Brno, Czechia").Is("result.profile.skills", []string{"Kubernetes", "Team Leadership"}).
		Is("result.premises.1", "I work as Engineering Manager at Voyago (since 2020)").Is("result.premises.4", "I worked as Intern at Hledej (2013–2014)")
	const terse = "##\u00a0Appointments\n\n2020– | Lecturer, University of York\n\nLab TechnicianJun 2018 – Dec 2019\n\nLanguages\n\nEnglish – native Tamil – fluent"
	ana.CLI.Do("POST", "/api/enrichment/files", file("cv.md", []byte(terse))).Is("result.premises", []string{
		"I work as Lecturer at University of York (since 2020)", "I worked as Lab Technician (2018–2019)", "I speak English (native)", "I speak Tamil (fluent)",
	})
	coloured := strings.NewReplacer("Python", "\x1b[32mPython\x1b[0m", "Experience", "\x1b[1;32mExperience\x1b[0m").Replace(string(sample(t, "cv.md")))
	ana.CLI.Do("POST", "/api/enrichment/files", file("cv.md", []byte(coloured))).Is("result.premises", martasFacts)
	ana.Agent.MustTool("read_user_contexts", nil).Is("hasProfile", false)

	for content, why := range map[string]string{"": "empty", `{\rtf1 x}`: ".rtf", "Minutes\n\nThe hall was booked for the second of June.": "Nothing there reads as a fact"} {
		says(t, ana.CLI.Do("POST", "/api/enrichment/files", file("cv.txt", []byte(content))).Want(400).Text, why)
	}
}

func TestADraftIsApprovedItemByItem(t *testing.T) {
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana, ben := s.User("ana"), s.User("ben")
		network(ana, "Makers", ben)
		acme, cello := state(ana, "I work at Acme"), state(ana, "I am a teacher of the cello")
		draft := ana.Agent.MustTool("preview_user_context", M{"bioOrDescription": "I no longer work at Acme. I'm a teacher of cello. I keep bees. I am in Oslo this week. " +
			"My passport number is X12345. I am at 12 Baker Street."})
		draft.Is("retracts.0.premiseId", acme).Is("items.0.known", true).Is("items.2.days", 7).Is("items.3", nil)
		path := "/api/enrichment/runs/" + draft.Str("profileRunId") + "/approve"
		approval := M{"retract": []string{acme}, "items": []M{
			{"text": "I keep bees and sell honey, see ana@example.org"}, {"text": "I am in Oslo this week", "days": 7}, {"text": "I have a quokka", "private": true},
		}}
		ben.CLI.Do("POST", path, approval).Want(404)
		ana.CLI.Do("POST", path, M{"retract": []string{cello}}).Want(400)
		saved := ana.CLI.Do("POST", path, approval).Want(200).Is("premisesRetracted", []string{"I work at Acme"}).Is("profile.bio", "")
		says(t, saved.Text, "honey", "!example.org")
		ana.CLI.Do("POST", path, approval).Is("premisesAdded", []any{})

		// What is dropped or private is in no bio, and no later call saves it.
		const words = "I row. I breed wombats. I ski. I have a quokka. I teach the oboe."
		draft = ana.Agent.MustTool("preview_user_context", M{"bioOrDescription": words}).Is("profile.bio", "I row. I breed wombats. I ski. I teach the oboe.")
		run := M{"profileRunId": draft.Str("profileRunId")}
		ana.Agent.MustTool("approve_profile_draft", M{"profileRunId": run["profileRunId"], "bio": draft.Str("profile.bio"), "items": []M{
			{"text": "I row"}, {"text": "I ski"}, {"text": "I teach the oboe badly", "private": true},
		}}).Is("profile.bio", "I row. I ski.")
		says(t, ana.Agent.MustTool("confirm_user_context", run).Text+ana.Agent.MustTool("get_enrichment_run", run).Text, "saved already", "!wombats")

		seen := func() string { return ben.CLI.Do("GET", "/api/users/"+ana.ID, nil).Want(200).Text }
		says(t, seen(), "cello", "honey", "Oslo", "!quokka", "!Acme")
		s.Advance(8 * 24 * time.Hour)
		s.Sweep()
		says(t, seen(), "honey", "!Oslo")

		// Facts of one shape are not repeats of each other.
		whole := ben.CLI.Do("POST", "/api/enrichment/files", file("cv.md", sample(t, "cv.md"))).Want(200)
		run = M{"profileRunId": whole.Str("profileRunId")}
		ben.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution}).Tool("confirm_user_context", run).Refused("owner_approval_required")
		says(t, ben.Browser.Do("GET", "/api/approvals", nil).Str("approvals.0.sentence"), append([]string{"Porto, Portugal"}, martasFacts...)...)
		ben.Agent.MustTool("confirm_user_context", run).Is("premisesAdded", martasFacts)
	})
}

func TestLinksAreReadForADraftOnlyWithLeave(t *testing.T) {
	t.Parallel()
	document := export(t, "docx")
	web := internet(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/about":
			_, _ = w.Write([]byte(`<html><title>Ana</title><nav>I sell cookies</nav><h1>Hello</h1><p>I restore violins. Email me at ana@example.org.</p><p>Prices include tax.</p>`))
		case "/cv.docx":
			_, _ = w.Write(document)
		default:
			http.NotFound(w, r)
		}
	})
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		research := func(links ...string) *apitest.Reply {
			return ended(s, ana, ana.Agent.MustTool("research_profile", M{"websites": links}).Is("status", "queued"))
		}
		ana.Agent.Tool("research_profile", nil).Refused("has none")
		ana.CLI.Do("POST", "/api/enrichment/enrich", nil).Is("enriched", false).Is("profile.name", "ana")
		says(t, research("http://ana.test/about", "http://ana.test/gone").Is("result.premises", []string{"I restore violins"}).Str("result.notes.0"), "404")
		research("http://ana.test/cv.docx").Is("result.premises", martasFacts)
		says(t, research("http://office.test/about").Is("status", "failed").Str("error"), "not on the public internet")
		ana.Agent.Tool("scrape_url", M{"url": "http://office.test/about"}).Refused("not on the public internet")
		says(t, ana.CLI.Do("POST", "/api/tools/scrape_url", M{"query": M{"url": "http://ana.test/about"}}).Str("data.content"), "I restore violins")

		ana.CLI.Do("PATCH", "/api/auth/profile/update", M{"socials": []M{{"label": "site", "value": "http://ana.test/about"}, {"label": "x", "value": "@ana"}}}).Want(200)
		ana.CLI.Do("POST", "/api/enrichment/enrich", nil).Is("enriched", true).Is("profile.intro", "I restore violins.")
		ana.Agent.MustTool("read_user_contexts", nil).Is("hasProfile", false)

		material := M{"bioOrDescription": "I keep bees", "websites": []string{"http://ana.test/about"}}
		ana.Agent.MustTool("preview_user_context", material).Is("premises", []string{"I keep bees"})
		ana.Agent.MustTool("record_onboarding_privacy_consent", M{"publicProfileLookupGranted": true}).Is("privacy.publicProfileLookupGranted", true)
		ended(s, ana, ana.Agent.MustTool("preview_user_context", material)).Is("result.premises", []string{"I keep bees", "I restore violins"})
		ana.Browser.Do("PUT", "/api/enrichment/consent", M{"publicProfileLookupGranted": false}).Want(200)
		ana.Agent.Tool("research_profile", nil).Refused("declined")
		ana.Agent.Tool("record_onboarding_privacy_consent", M{"publicProfileLookupGranted": true}).Refused("declined")
		ana.Agent.Do("POST", "/api/enrichment/enrich", nil).Is("enriched", false)
	}, apitest.NoEncoder, web)
}

const brief = `# Riverside Garden

We have grown vegetables on the old railway yard since 2019. We need a treasurer for our committee.

## What we offer

- Composting workshops for schools

## Our history

- Built twelve raised beds
`

func TestIntentsComeFromFilesAndLinksWithTheirSource(t *testing.T) {
	s := start(t, apitest.NoEncoder, internet(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`<html><h2>We are hiring</h2><ul><li>A pastry chef in Leeds</li></ul><p>Our bakery opened in 2020.</p>`))
	}))
	ana := s.User("ana")
	made := ana.CLI.Do("POST", "/api/intents/from-file", file("brief.md", []byte(brief))).Want(200).Is("count", 2).
		Is("proposals.0.side", "seeks").Is("proposals.1.side", "offers").Is("proposals.0.source.title", "brief.md")
	says(t, made.Text, "treasurer", "Composting", "!railway", "!raised beds")
	ana.NewAgent(apitest.AgentSpec{Autonomy: access.ApproveBeforeExecution}).Do("POST", "/api/intents/confirm", M{"proposalId": made.Str("proposals.0.proposalId")})
	says(t, ana.Browser.Do("GET", "/api/approvals", nil).Str("approvals.0.sentence"), "treasurer")
	ana.Agent.MustTool("read_intents", nil).Is("count", 0)
	ana.CLI.Do("POST", "/api/intents/confirm", M{"proposalId": made.Str("proposals.0.proposalId"), "description": made.Str("proposals.0.description")}).Want(200)
	ana.CLI.Do("POST", "/api/intents/list", M{}).Is("intents.0.source.type", "file").Is("intents.0.source.title", "brief.md").Is("intents.1", nil)

	linked := ana.Agent.MustTool("propose_intents_from_link", M{"url": "http://bakery.test/jobs"}).Is("count", 1).Is("proposals.0.source.type", "link").Is("proposals.0.side", "seeks")
	says(t, linked.Str("proposals.0.description"), "pastry chef")
	says(t, ana.CLI.Do("POST", "/api/intents/from-file", file("cv.txt", sample(t, "cv.txt"))).Is("count", 0).Str("message"), "Nothing in")
}

func TestANetworksPictureIsKeptWhileItIsUsed(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewRGBA(image.Rect(0, 0, 9, 6))); err != nil {
		t.Fatal(err)
	}
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		upload := func(content []byte) *apitest.Reply {
			return ana.CLI.Do("POST", "/api/storage/index-images", apitest.Upload{Field: "image", Name: "a.png", Content: content})
		}
		get := func(address string) *apitest.Reply {
			return s.Nobody.Do("GET", strings.TrimPrefix(address, s.URL), nil)
		}
		upload([]byte("<svg/>")).Want(400)
		used, unused := upload(picture.Bytes()).Str("imageUrl"), upload(picture.Bytes()).Str("imageUrl")
		ana.CLI.Do("POST", "/api/networks", M{"title": "Makers", "imageUrl": used}).Is("network.imageUrl", used)
		get(unused).Want(200)
		s.Advance(2 * time.Hour)
		s.Sweep()
		says(s.T, get(used).Want(200).Header.Get("Content-Type"), "image/jpeg")
		get(unused).Want(404)

		unused = upload(picture.Bytes()).Str("imageUrl")
		ana.Browser.Do("DELETE", "/api/auth/account", M{"password": apitest.Password}).Want(200)
		s.Sweep()
		get(unused).Want(404)
	}, apitest.NoEncoder)
}
