package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"parley/internal/adapter/llm"
	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/core/model"
)

// noModel, as --llm-url, leaves OPENROUTER_API_KEY unused.
const noModel = "none"

func modelFlags(flags *pflag.FlagSet, config *app.ModelConfig) {
	flags.StringVar(&config.URL, "llm-url", "", "use the OpenAI-compatible server at `URL`, such as http://localhost:11434/v1, or "+noModel+" (default: OpenRouter, if OPENROUTER_API_KEY is set)")
	flags.StringVar(&config.Model, "llm-model", "", "the language model's `NAME` (default on OpenRouter: "+llm.OpenRouterModel+")")
	flags.StringVar((*string)(&config.Key), "llm-key", "", "that server's `KEY`, best given as PARLEY_LLM_KEY")
	flags.BoolVar(&config.LocalJudge, "local-judge", false, "match and negotiate without the language model, even if one is set")
	period(flags, &config.Timeout, "llm-timeout", time.Millisecond, llm.DefaultTimeout, "give up on a model that sends nothing for this `TIME`, or has not finished in four times that")
	atLeast(flags, &config.Budgets.Person, "llm-person-budget", 1, model.DefaultBudgets.Person, "let each person spend `N` model tokens a day")
	atLeast(flags, &config.Budgets.Server, "llm-server-budget", 1, model.DefaultBudgets.Server, "let everyone together spend `N` model tokens a day")
}

// tidyModel checks the model's flags, and fills in OpenRouter's. Its messages repeat no value, which may be a key.
func tidyModel(config *app.ModelConfig) error {
	if config.URL == noModel {
		config.Config = llm.Config{}
		return nil
	}
	config.URL = strings.TrimSuffix(strings.TrimRight(config.URL, "/"), "/chat/completions")
	key, routerKey := strings.TrimSpace(string(config.Key)), strings.TrimSpace(os.Getenv("OPENROUTER_API_KEY"))
	// Neither OpenRouter's key nor another server's is ever sent to the wrong one.
	if config.URL == "" && (key == "" && routerKey != "" || strings.HasPrefix(key, "sk-or-")) {
		config.URL = llm.OpenRouterURL
	}
	if config.URL == llm.OpenRouterURL {
		key, config.Model = cmp.Or(key, routerKey), cmp.Or(config.Model, llm.OpenRouterModel)
	}
	config.Key = llm.Key(key)
	switch {
	case config.URL == "" && key == "" && config.Model == "":
		return nil
	case config.URL == "":
		return fault.New(fault.Invalid, "--llm-model and --llm-key need --llm-url, such as http://localhost:11434/v1")
	case !isServerURL(config.URL):
		return fault.New(fault.Invalid, "--llm-url must be like http://localhost:11434/v1, with any key in --llm-key")
	case config.URL == llm.OpenRouterURL && key == "":
		return fault.New(fault.Invalid, "OpenRouter needs a key: set OPENROUTER_API_KEY")
	case strings.ContainsFunc(key, unicode.IsControl):
		return fault.New(fault.Invalid, "the model's key holds a line break or another control character")
	}
	return nil
}

// needModelName is for a server. The doctor goes on without one, to list the names.
func needModelName(config app.ModelConfig) error {
	if config.URL != "" && config.Model == "" {
		return fault.New(fault.Invalid, "--llm-url needs --llm-model: 'parley doctor' with the same flags lists the server's models")
	}
	return nil
}

func describeModel(config app.ModelConfig) string {
	if config.URL == "" {
		return "No language model is set, so chat takes plain requests only. For open conversation, set OPENROUTER_API_KEY or --llm-url."
	}
	return "The language model is " + config.Model + ", at " + config.URL + "."
}

// changeJudge has a server search again only if told to, since that costs calls and can end introductions.
func changeJudge(ctx context.Context, parley *app.App, now bool, stderr io.Writer) error {
	_, requests, err := parley.Matching.JudgedOtherwise(ctx, "")
	if err != nil || requests == 0 {
		return err
	}
	advice := "Each is judged again at its next search. --rejudge does them all at once"
	if now {
		if _, err := parley.Matching.Rejudge(ctx, ""); err != nil {
			return err
		}
		advice = "They are judged again now"
	}
	if calls := parley.SearchCalls(requests); calls > 0 {
		advice += fmt.Sprintf(", in about %d model calls before negotiating", calls)
	}
	say(stderr, "The model has changed since some requests (%d) were judged. %s.", requests, advice)
	return nil
}
