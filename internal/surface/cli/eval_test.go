package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/discovery/modeltier/scripted"
	"parley/internal/surface/report"
)

func (d *desk) useModel(script func(llmtest.Prompt) llmtest.Answer) *llmtest.Server {
	fake := llmtest.Start(d.T, script)
	d.Setenv("PARLEY_LLM_URL", fake.URL)
	d.Setenv("PARLEY_LLM_MODEL", llmtest.Model)
	d.Setenv("PARLEY_LLM_KEY", llmtest.Key)
	return fake
}

func TestMatchSaysWhatAModelWillCostBeforeCallingIt(t *testing.T) {
	d := newDesk(t)
	fake := d.useModel(scripted.Agreeable)
	said := regexp.MustCompile(`Expect up to about (\d+) model calls`).FindStringSubmatch(d.match("guests.csv", "--estimate", "--data", "kept", "--out", "out.csv").stderr)
	d.match("guests.csv", "--local-judge")
	if wantFiles(t, ".", "guests.csv"); said == nil || fake.Count() != 0 {
		t.Fatalf("it said %q, and made %d calls", said, fake.Count())
	}

	first := d.match("guests.csv", "--data", "kept", "--out", "out.json")
	calls := fake.Count()
	wantText(t, first.stderr, said[0], fmt.Sprintf("called %d times", calls))
	wantText(t, readReport(t, "out.json").Judge, llmtest.Model)
	wantText(t, first.stdout, "Ana", "Ben")
	if expected, _ := strconv.Atoi(said[1]); calls > expected || 3*calls < expected || fake.Count("card") == 0 {
		t.Errorf("it expected %d calls, and made %d", expected, calls)
	}
	if again := d.match("guests.csv", "--data", "kept", "--scores", "scores.csv"); again.stdout != first.stdout || fake.Count() != calls {
		t.Errorf("the same roster took %d more calls, and gave\n%s", fake.Count()-calls, again.stdout)
	}
}

func TestMatchJudgesAKeptStoreAgainWhenTheModelChanges(t *testing.T) {
	d := newDesk(t)
	wantList(t, d.report("guests.csv", "--data", "kept").pairs(), "Ana+Ben")
	fake := d.useModel(scripted.Except("evaluate", func(p llmtest.Prompt) llmtest.Answer {
		return llmtest.JSON(scripted.Verdicts(p, func(_, _ string) bool { return false }))
	}))
	_, stop := d.listening(false, "serve", "--data", "kept")
	if stop(); fake.Count() != 0 {
		t.Errorf("a server made %d calls that nobody asked for", fake.Count())
	}
	wantText(t, d.match("guests.csv", "--data", "kept", "--out", "out.json").stderr, "requests (2) are judged again")
	wantList(t, readReport(t, "out.json").pairs())
	wantNoText(t, d.match("guests.csv", "--data", "kept").stderr, "judged again", "was called")
	wantList(t, d.report("guests.csv", "--data", "kept", "--local-judge").pairs(), "Ana+Ben")
}

func TestMatchFallsToTheLocalTierAndSaysSo(t *testing.T) {
	d := newDesk(t)
	d.useModel(llmtest.InTurn(llmtest.Answer{Status: 402, Text: "No credit"}))
	wantText(t, d.match("guests.csv", "--out", "out.json").stderr, "left to the local tier", "credit")
	wantList(t, readReport(t, "out.json").pairs(), "Ana+Ben")
}

const labels = "a_email,b_email,verdict\nben@example.org,ana@example.org,meet\nana@example.org,cy@example.org,same-side\ncy@example.org,ben@example.org,meet\n"

func labelledDesk(t *testing.T) *desk {
	d := newDesk(t)
	must(t, os.Mkdir("mixer", 0o700))
	d.write("mixer/People.csv", header+ana+ben+cy+di)
	d.write("mixer/pairs.csv", labels)
	return d
}

func TestEvalCountsQualityCallsAndCost(t *testing.T) {
	d := labelledDesk(t)
	wantText(t, succeeded(t, d.try("eval", "mixer")).stdout, "Tier local Should meet, and were introduced 1 of 2 (50%)", "same-side 0 of 1", "no label 1 of 2", "Model calls 0")

	fake := d.useModel(func(p llmtest.Prompt) llmtest.Answer {
		answer := scripted.Agreeable(p)
		answer.Usage.PromptTokens, answer.Usage.CompletionTokens, answer.Usage.Cost = 1000, 10, 0.25
		return answer
	})
	trials := func(args ...string) []report.Trial {
		var out struct{ Tiers []report.Trial }
		must(t, json.Unmarshal([]byte(succeeded(t, d.try(append(args, "--json")...)).stdout), &out))
		return out.Tiers
	}
	both := trials("eval", "mixer")
	local, model, calls := both[0], both[1], fake.Count()
	if local.Calls != 0 || model.Calls != int64(calls) || calls == 0 || model.PromptTokens != 1000*calls || *model.Cost != 0.25*float64(calls) || model.Meet.Introduced == 0 {
		t.Errorf("after %d calls: %+v", calls, both)
	}
	if priced := trials("eval", "mixer", "--tier", "model", "--prompt-price", "1000", "--completion-price", "100000")[0]; *priced.Cost != 2*float64(priced.Calls) {
		t.Errorf("%d calls cost %v", priced.Calls, *priced.Cost)
	}
}

func TestEvalNamesWhatIsWrong(t *testing.T) {
	d := labelledDesk(t)
	d.write("mixer/pairs.csv", labels+"ana@example.org,zed@example.org,meet\n")
	for says, args := range map[string][]string{
		"row 5, column B":        {"mixer"},
		"needs a model":          {"mixer", "--tier", "model"},
		"local, model or both":   {"mixer", "--tier", "best"},
		"from 0 up":              {"mixer", "--prompt-price", "NaN"},
		"must hold one people":   {"."},
		"cannot read the folder": {"guests.csv"},
		"name one folder":        {},
	} {
		got := d.try(append([]string{"eval"}, args...)...)
		if wantText(t, got.stderr, says); got.status != 2 || got.stdout != "" {
			t.Errorf("%v: status %d, and %q", args, got.status, got.stdout)
		}
	}
}
