package cli

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"

	"parley/internal/adapter/llm"
	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/core/fault"
)

func embeddingsFlags(flags *pflag.FlagSet, config *app.Config) {
	e := &config.Embeddings
	flags.StringVar(&e.URL, "embeddings-url", "", "also search with vectors from the OpenAI-compatible server at `URL`, such as https://api.openai.com/v1")
	flags.StringVar(&e.Model, "embeddings-model", "", "that server's embedding model, by `NAME` (default: "+llm.LargeEmbeddings+")")
	flags.StringVar((*string)(&e.Key), "embeddings-key", "", "that server's `KEY`, best given as PARLEY_EMBEDDINGS_KEY")
	between(flags, &e.Dimensions, "embeddings-dimensions", 0, llm.MostDimensions, 0, "ask for vectors of `N` numbers (default: 2000 of "+llm.LargeEmbeddings+", or else the model's own size)")
	period(flags, &e.Timeout, "embeddings-timeout", time.Millisecond, llm.DefaultTimeout, "give up on vectors that take this `TIME`")
}

// tidyEmbeddings checks the flags, and fills in their defaults. Its messages repeat no value, which may be a key.
func tidyEmbeddings(config *app.Config) error {
	e := &config.Embeddings
	e.URL = strings.TrimSuffix(strings.TrimRight(e.URL, "/"), "/embeddings")
	key := strings.TrimSpace(string(e.Key))
	if e.URL == llm.OpenRouterURL {
		key, e.Model = cmp.Or(key, strings.TrimSpace(os.Getenv("OPENROUTER_API_KEY"))), cmp.Or(e.Model, "openai/"+llm.LargeEmbeddings)
	}
	switch {
	case e.URL == "" && key == "" && e.Model == "" && e.Dimensions == 0:
		return nil
	case e.URL == "":
		return fault.New(fault.Invalid, "--embeddings-model, --embeddings-key and --embeddings-dimensions need --embeddings-url, such as https://api.openai.com/v1")
	case !isServerURL(e.URL):
		return fault.New(fault.Invalid, "--embeddings-url must be like https://api.openai.com/v1, with any key in --embeddings-key")
	case e.URL == llm.OpenRouterURL && key == "":
		return fault.New(fault.Invalid, "OpenRouter needs a key: set OPENROUTER_API_KEY")
	case strings.ContainsFunc(key, unicode.IsControl):
		return fault.New(fault.Invalid, "--embeddings-key holds a line break or another control character")
	}
	e.Key, e.Model = llm.Key(key), cmp.Or(e.Model, llm.LargeEmbeddings)
	if path.Base(e.Model) == llm.LargeEmbeddings {
		e.Dimensions = cmp.Or(e.Dimensions, llm.LargeDimensions)
	}
	return nil
}

// isServerURL refuses the parts of an address that may hold a key, since the address is printed.
func isServerURL(given string) bool {
	address, _ := url.Parse(given) // which isWebURL does first
	return isWebURL(given) && address.User == nil && !strings.ContainsAny(given, "?#")
}

func (s *serveRun) checkEmbeddings(ctx context.Context, report checkup.Report) {
	if s.config.Embeddings.URL != "" {
		s.config.Embeddings.Embedder().Check(ctx, report)
	}
}
