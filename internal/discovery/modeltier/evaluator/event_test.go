package evaluator_test

import (
	"testing"
	"time"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/modeltier/evaluator"
	"parley/internal/people/calendar"
	"parley/internal/surface/api/apitest"
)

func TestTheModelIsShownAnEventUntilItIsOver(t *testing.T) {
	t.Parallel()
	fake := llmtest.Start(t, judging("plumber"))
	s := start(t, apitest.ModelTier(fake))
	c, day := enrol(s, ana, bo), s.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	s.Write(func(tx *store.Tx) error {
		_, err := tx.ExecContext(t.Context(), "UPDATE memberships SET role = 'owner' WHERE user_id = $1", c.ids["Bo"])
		return err
	})
	_, err := s.Calendars.Set(t.Context(), access.Person(c.ids["Bo"]), c.network, calendar.Event{
		StartsOn: day, EndsOn: day, Timezone: "UTC", Place: "Reykjavik", Themes: []string{"Geysers"},
	})
	c.must(err)
	c.again()
	c.again()
	wantCalls(t, fake, 1, 1, 2)
	s.Advance(72 * time.Hour)
	c.again()
	wantCalls(t, fake, 1, 1, 3)
	for i, p := range asked(fake, evaluator.Evaluating) {
		for _, fact := range []string{day, "Reykjavik", "Geysers"} {
			if p.Contains(fact) != (i == 1) {
				t.Errorf("%q in evaluation %d: %s", fact, i+1, p.Body)
			}
		}
	}
}
