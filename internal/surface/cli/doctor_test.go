package cli_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"parley/internal/adapter/llm/llmtest"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/surface/cli"
)

// doctor wants that exit status, and a line that matches each pattern.
func (d *desk) doctor(status int, args []string, lines ...string) {
	d.Helper()
	got := d.try(append([]string{"doctor"}, args...)...)
	all := regexp.MustCompile(` +`).ReplaceAllString(got.stdout+got.stderr, " ")
	if got.status != status {
		d.Errorf("%v: exit status %d, want %d:\n%s", args, got.status, status, all)
	}
	for _, line := range lines {
		if !regexp.MustCompile("(?m)^" + line).MatchString(all) {
			d.Errorf("%v: no line is like %q:\n%s", args, line, all)
		}
	}
	wantNoText(d.T, all, llmtest.Key, "hunter2")
}

func able(p llmtest.Prompt) llmtest.Answer {
	switch {
	case p.Shape != "":
		return llmtest.Answer{Text: `{"city":"Lisbon"}`}
	case len(p.Tools) > 0 && p.Last().Role == model.User:
		return llmtest.Answer{Calls: []model.Call{llmtest.Call(p.Tools[0].Name, `{"city":"Lisbon"}`)}}
	}
	return llmtest.Answer{Text: "One two three"}
}

func TestDoctorChecksTheModel(t *testing.T) {
	d := newDesk(t)
	on := func(script func(llmtest.Prompt) llmtest.Answer, more ...string) []string {
		return append([]string{"--llm-url", llmtest.Start(t, script).URL + "/", "--llm-model", llmtest.Model, "--llm-key", llmtest.Key}, more...)
	}
	always := func(answer llmtest.Answer) []string { return on(llmtest.InTurn(answer)) }
	d.doctor(0, nil, "warn model No language model", "ok database There is no", "ok public URL")
	d.doctor(0, on(able), "ok model server", "ok model key", "ok model name", "ok streaming", "ok tool call", "ok structured output", "ok context")
	d.doctor(1, on(able, "--llm-key", "hunter2"), "ok model server", "FAIL model key .*--llm-key")
	d.doctor(1, on(able, "--llm-model", "other"), "FAIL model name .*It has: scripted")
	d.doctor(1, on(able, "--llm-model", ""), "FAIL model name .*It has: scripted")
	d.doctor(1, on(able, "--llm-url", strings.TrimSuffix(on(able)[1], "/v1/")), "FAIL model server .*ends in /v1")
	d.doctor(1, always(llmtest.Answer{Text: "Hm", Usage: model.Usage{PromptTokens: 4096}}),
		"warn streaming", "FAIL tool call", "FAIL structured output", "FAIL context .*to 4096.*OLLAMA_CONTEXT_LENGTH", "parley: 3 of")
	d.doctor(1, on(func(p llmtest.Prompt) llmtest.Answer {
		answer := able(p)
		answer.TooLong = len(p.Body) > 16_000
		return answer
	}), "ok tool call", "FAIL context .*--ctx-size")
	gone := httptest.NewServer(nil)
	gone.Close()
	d.doctor(1, on(able, "--llm-url", gone.URL), "FAIL model server .*cannot be reached")

	// OpenRouter's key goes to no other server, even the one that would take it.
	t.Setenv("OPENROUTER_API_KEY", llmtest.Key)
	d.doctor(1, on(able, "--llm-key", ""), "FAIL model key")
	d.doctor(0, []string{"--llm-url", "none"}, "warn model No language model")
	wantFiles(t, ".", "guests.csv")
}

func TestDoctorChecksTheRest(t *testing.T) {
	d := newDesk(t)
	answering := func(status int) string {
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(web.Close)
		return web.URL
	}
	d.doctor(0, []string{"--public-url", answering(200)}, "ok public URL")
	d.doctor(0, []string{"--public-url", answering(502)}, "warn public URL")
	d.doctor(1, []string{"--public-url", answering(404)}, "FAIL public URL")
	d.doctor(1, []string{"--addr", ":3001"}, "FAIL public URL .*--public-url")
	d.doctor(1, []string{"--data", "guests.csv/data", "--encoder", "other"}, "FAIL data folder .*--data", "FAIL encoder")
	d.doctor(1, []string{"--database-url", "postgres://ana:hunter2@:x"}, "FAIL database", "warn secret key")
	t.Setenv("HF_ENDPOINT", answering(200))
	d.doctor(0, []string{"--encoder", "all-MiniLM-L6-v2", "--model-dir", "models"}, "warn encoder .*downloads it")
	t.Setenv("HF_ENDPOINT", answering(404))
	d.doctor(1, []string{"--encoder", "all-MiniLM-L6-v2", "--model-dir", "models"}, "FAIL encoder .*404")
	wantFiles(t, ".", "guests.csv")
	d.write(store.File, strings.Repeat("not a database ", 100))
	d.doctor(1, []string{"--data", "."}, "FAIL database .*backup")
}

func TestDoctorReadsAStoreAndLeavesItAlone(t *testing.T) {
	storetest.EachBlank(t, func(t *testing.T, config store.Config) {
		doctor := func(want string) {
			var out strings.Builder
			cli.Run(t.Context(), []string{"doctor", "--llm-url=none", "--encoder=none", "--data", config.Dir, "--database-url", config.URL}, nil, &out, &out)
			wantText(t, out.String(), want)
		}
		doctor("'parley serve'")
		doctor("'parley serve'")
		db, err := store.Open(t.Context(), config)
		must(t, err)
		doctor("is up to date")
		storetest.Write(t, db, func(tx *store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
			return err
		})
		must(t, db.Close())
		if doctor("a newer Parley"); config.URL == "" {
			wantFiles(t, config.Dir, "open.lock", store.File)
		}
	})
}

func TestBadModelFlagsAreRefused(t *testing.T) {
	d := newDesk(t)
	for flags, want := range map[string]string{
		"--llm-url localhost:11434":              "must be like",
		"--llm-url http://ana:hunter2@localhost": "must be like",
		"--llm-url http://localhost/v1":          "needs --llm-model",
		"--llm-key hunter2":                      "need --llm-url",
		"--llm-url https://openrouter.ai/api/v1": "needs a key",
		"--llm-person-budget 0":                  "at least 1",
	} {
		got := d.try(append([]string{"serve"}, strings.Fields(flags)...)...)
		if wantText(t, got.stderr, want); got.status != 2 || strings.Contains(got.stderr, "hunter2") {
			t.Errorf("%s: got %+v", flags, got)
		}
	}
}

// Starting asks the model nothing, so this reaches no outside host.
func TestServeSaysWhichModelItUses(t *testing.T) {
	d := newDesk(t)
	for key, want := range map[string]string{"": "No language model", llmtest.Key: "google/gemini-2.5-flash, at https://openrouter.ai/api/v1"} {
		t.Setenv("OPENROUTER_API_KEY", key)
		ctx, cancel := context.WithCancel(d.Context())
		out := &cancelOn{text: "language model", cancel: cancel}
		cli.Run(ctx, []string{"serve", "--addr", "127.0.0.1:0"}, nil, out, out)
		cancel()
		wantText(t, out.String(), want)
		wantNoText(t, out.String(), llmtest.Key)
	}
}
