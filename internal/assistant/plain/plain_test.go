package plain_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/adapter/weather"
	"parley/internal/app"
	"parley/internal/assistant/chat"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/question"
	"parley/internal/discovery/roster"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/ui"
)

func start(t *testing.T, options ...apitest.Option) *apitest.Server {
	return apitest.Start(t, store.Config{Dir: t.TempDir()}, options...)
}

// talk is one person's thread.
type talk struct {
	*apitest.Server
	who    access.Actor
	shared bool
	last   chat.Answer
}

// inTown starts Ana's talk in a network with two plumbers.
func inTown(s *apitest.Server, plumber string) *talk {
	s.T.Helper()
	offer := []roster.Answer{{Text: "I am a plumber"}}
	_, err := s.Enrolment.Enrol(s.T.Context(), access.System, "Alfama", 3, []roster.Person{
		{Name: "Ana", Email: "ana@example.org", LookingFor: []roster.Answer{{Text: "I need a plumber"}}},
		{Name: "Bo Lindqvist", Email: "bo@example.org", Offering: offer},
		{Name: plumber, Email: "will@example.org", Offering: offer},
	})
	if err != nil {
		s.T.Fatal(err)
	}
	s.Drain()
	ana := s.User("Ana")
	s.Drain()
	return &talk{Server: s, who: access.Person(ana.ID)}
}

func (c *talk) must(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// say ends the test unless the answer holds each text, or lacks one that starts with "not ".
func (c *talk) say(message string, wanted ...string) string {
	c.T.Helper()
	sent, err := c.Chat.Send(c.T.Context(), c.who, chat.Message{Text: message, Place: "test", Shared: c.shared})
	c.must(err)
	return c.heard(sent.TurnID, wanted)
}

func (c *talk) heard(turn string, wanted []string) string {
	c.T.Helper()
	c.Drain()
	var err error
	c.last, err = c.Chat.Answer(c.T.Context(), c.who, turn)
	c.must(err)
	for _, text := range wanted {
		if absent, unwanted := strings.CutPrefix(text, "not "); strings.Contains(c.last.Text, absent) == unwanted {
			c.T.Fatalf("want %q in:\n%s", text, c.last.Text)
		}
	}
	return c.last.Text
}

// settle answers the approval that the last answer raised, whose sentence must be the one given.
func (c *talk) settle(sentence string, yes bool, wanted ...string) {
	c.T.Helper()
	ctx := c.T.Context()
	approval, err := c.Gate.Approval(ctx, c.who, c.last.Cards[0].ID)
	if c.must(err); !strings.Contains(approval.Sentence, sentence) {
		c.T.Fatalf("the approval says %q, want %q", approval.Sentence, sentence)
	}
	if yes {
		_, err = c.Gate.Approve(ctx, c.who, approval.ID)
	} else {
		err = c.Gate.Deny(ctx, c.who, approval.ID)
	}
	c.must(err)
	read, err := c.Chat.Read(ctx, c.who, c.last.ThreadID)
	c.must(err)
	c.heard(read.Entries[len(read.Entries)-1].Turn, wanted)
}

func TestIntentsAreStatedListedAndPaused(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := inTown(s, "Will Osei")
		c.say("Looking for a piano tuner in Lisbon, up to €80", "Posted. **Seeking:**", "Lisbon", "€80", "shared in Alfama")
		c.say("pause 1", "Which shall I pause?", "not is paused") // no list has been shown
		c.say("never mind", "All right")
		c.say("I teach piano", "**Offering:** “I teach piano”")
		c.say("I need a divorce lawyer, but keep it private", "“I need a divorce lawyer”", "incognito")
		c.say("undo", "taken back “I need a divorce lawyer”")
		c.say("undo", "only an intent that I have just posted")

		c.say("I need a break", "Shall I post")
		c.say("what is the capital of Peru?", "needs a language model")
		c.say("yes", "what that yes is for")
		c.say("I am a beekeeper", "Shall I post")
		c.say("yes", "Posted. **Offering:**")
		c.say("keep that private", "“I am a beekeeper” is incognito now")

		c.say("pause the piano one", "Which shall I pause?", "1. **Seeking:** Looking for a piano tuner", "2. **Offering:** I teach piano", "not plumber")
		s.Restart()
		c.say("the second", "“I teach piano” is paused")
		c.say("show my intents", "1. **Seeking:** I need a plumber", "3. **Offering:** I teach piano (paused)", "beekeeper (incognito)", "not break", "not Peru", "not divorce")
		c.say("pause 9", "cannot tell which")
		c.say("what can you do?", "Introductions:")
		c.say("pause 1 and 2", "“I need a plumber” is paused", "€80” is paused")
		c.say("resume the plumber search", "“I need a plumber” is active")
		c.say("I no longer need a piano tuner", "I have closed")
		c.say("I no longer need a unicorn", "none of your intents", "not read")
	}, apitest.NoEncoder)
}

func TestAVagueWishIsAskedAbout(t *testing.T) {
	t.Parallel()
	c := inTown(start(t, apitest.NoEncoder), "Will Osei")
	waiting := func(want int) {
		t.Helper()
		if questions, err := c.Questions.List(t.Context(), c.who, question.Pending); err != nil || len(questions) != want {
			t.Fatalf("%d questions wait, want %d: %v", len(questions), want, err)
		}
	}
	c.say("Privately, I need some advice", "What exactly are you looking for?")
	waiting(1)
	c.say("a tax lawyer", "**Seeking:** “Looking for a tax lawyer”", "incognito")
	waiting(0)
	c.say("I can offer advice", "What exactly can you offer?")
	c.say("bread baking", "**Offering:** “Offering bread baking”", "not incognito")
	for _, aside := range []string{"where is the station?", "tell me a joke", "I had a bad day", "I don't know", "show my introductions"} {
		c.say("I need some advice", "What exactly")
		c.say(aside, "not Posted")
	}
}

func TestIntroductionsAreAnsweredThroughAnApproval(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const hostile = "Will **Osei** [x](https://evil.example) www.evil.example"
		c := inTown(s, hostile)
		listed := c.say("any introductions?", "1. **", "2. **", s.URL+"/o/")
		var page strings.Builder
		c.must(ui.Markdown(listed).Render(t.Context(), &page))
		if !strings.Contains(page.String(), "<strong>"+hostile+"</strong>") || strings.Count(page.String(), "<a ") != 2 {
			t.Errorf("another's name is not shown as it is written:\n%s", &page)
		}
		first, second := "Bo Lindqvist", "Will"
		if strings.Index(listed, first) > strings.Index(listed, second) {
			first, second = second, first
		}
		c.say("daily summary", first, second)
		c.say("accept", "Which shall I accept?")
		c.say("will", "To accept the introduction to **Will")
		c.settle("Accept the introduction to Will", false, "nothing has changed")
		c.say("yes to Zed", "cannot tell which")
		c.say("pass on the first one", "To pass on **"+first)
		c.settle("Reject the introduction to "+first, true, "You have passed on "+first)
		// The numbers are those that were shown, though the list has moved up.
		c.say("accept 2", "introduction to **"+second)
		c.settle("Accept the introduction to "+second, true, "You have said yes to "+second)
		c.say("accept 1", "No introduction waits")
	}, apitest.NoEncoder)
}

func TestMemoryIsKeptAndNeverSaidInASharedPlace(t *testing.T) {
	t.Parallel()
	c := inTown(start(t, apitest.NoEncoder), "Will Osei")
	c.say("what do you remember?", "nothing yet")
	c.say("Remember that I'm vegetarian", "I will remember: “I'm vegetarian”")
	c.say("remember: my dentist is in Porto", "I will remember")
	c.say("remember my sister lives in Porto with her dog", "I will remember")

	c.shared = true
	for _, private := range []string{"what do you remember?", "show my intents", "show my introductions", "pause the plumber one", "daily summary", "forget that I'm vegetarian"} {
		c.say(private, "direct message", "not vegetarian", "not plumber", "not Bo")
	}
	c.say("I teach piano", "Done", "not Alfama")

	c.shared = false
	c.say("forget that I'm vegetarian", "I have forgotten “I'm vegetarian”")
	c.say("forget Porto", "Which shall I forget?", "dentist", "sister")
	c.say("the dentist one", "I have forgotten “my dentist")
	c.say("forget everything", "not I have forgotten")
	c.say("what do you remember about me?", "1. “my sister", "not 2.")
	c.say("forget 1", "I have forgotten “my sister")
}

func TestWeatherIsReadAndNeverPosted(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := `{"current":{"time":"2026-03-02T10:00","weather_code":3,"temperature_2m":11.6},
			"daily":{"time":["2026-03-02"],"weather_code":[63],"temperature_2m_min":[-0.2],"temperature_2m_max":[13]}}`
		if name := r.URL.Query().Get("name"); name == "Porto" {
			reply = `{"results":[{"name":"Porto","country":"Portugal","latitude":41.1,"longitude":-8.6}]}`
		} else if name != "" {
			reply = `{}`
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(service.Close)
	c := inTown(start(t, apitest.NoEncoder, apitest.Configure(func(config *app.Config) {
		config.Assistant.Weather = weather.Service{ForecastURL: service.URL, GeocodingURL: service.URL}
	})), "Will Osei")
	for _, message := range []string{"What's the weather like in Porto today?", "I need the weather for Porto", "Porto weather"} {
		c.say(message, "**Porto", "now: overcast, 12 °C", "Monday: rain, 0 to 13 °C", "Open-Meteo")
	}
	c.say("weather tomorrow", "Name a town")
}

func TestAnotherWordForAChangeIsConfirmedFirst(t *testing.T) {
	t.Parallel()
	c := inTown(start(t), "Will Osei")
	c.say("weather in Porto", "switched off")
	c.say("incognito", "Shall I make “I need a plumber” incognito?")
	c.say("switch off the plumber search", "Shall I pause “I need a plumber”?")
	c.say("yes please", "is paused")
	c.say("I need a cello teacher. I'd rather nobody could see this", "“I need a cello teacher”", "incognito")
	c.say("I need an addiction counsellor, don't share this", "“I need an addiction counsellor”", "incognito")
	for _, secret := range []string{"Confidential: I need a bankruptcy lawyer", "I need a recruiter, my boss must not find out", "I need a therapist and no one can know"} {
		c.say(secret, "not It is shared in")
		c.say("no")
	}
}

func TestItStandsInForAModelThatIsDown(t *testing.T) {
	t.Parallel()
	down := llmtest.Start(t, func(p llmtest.Prompt) llmtest.Answer {
		if p.Contains("Are you back") {
			return llmtest.Answer{Text: "I am back."}
		}
		return llmtest.Answer{Status: 400, Text: "no"}
	})
	c := inTown(start(t, apitest.NoEncoder, apitest.Model(down)), "Will Osei")
	c.say("show my intents", "without it", "I need a plumber")
	c.say("Are you back", "I am back.")
	for _, prompt := range down.Prompts() {
		if prompt.Contains("numbered") {
			t.Error("the local tier's note reached the model")
		}
	}
}

func TestItPointsToRoomsAndDocumentsAndStillTakesAWishForOne(t *testing.T) {
	t.Parallel()
	c := inTown(start(t, apitest.NoEncoder), "Will")
	for _, message := range []string{"show my rooms", "list my documents", "where is the brief?", "what tasks do I have?"} {
		c.say(message, "/rooms", "/documents")
	}
	c.say("snooze my introductions for a week", "nothing has changed", "/introductions/limits")
	c.say("never introduce me to Bo", "nothing has changed", "/introductions/limits")
	c.say("import my contacts", "/contacts")
	c.say("I need a room in Lisbon", "not /documents")
}
