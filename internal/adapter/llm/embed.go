package llm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"parley/internal/core/checkup"
	"parley/internal/core/model"
)

const (
	// LargeEmbeddings is asked for LargeDimensions unless told otherwise: the most that pgvector indexes.
	LargeEmbeddings, LargeDimensions = "text-embedding-3-large", 2000
	// MostDimensions is the most that pgvector stores.
	MostDimensions = 16_000

	// A token is at least a byte, so these keep within OpenAI's 8,192 tokens a text and 300,000 a request.
	longestInput, mostInputs = 8000, 32
)

// Embedder is a client for OpenAI's embeddings.
type Embedder struct {
	client     *Client
	dimensions int
	name       string
}

// NewEmbedder returns a client, and sends nothing yet. With no dimensions, vectors have the model's own size.
func NewEmbedder(config Config, dimensions int) *Embedder {
	client := New(config)
	// One name may be two models on two servers.
	server := sha256.Sum256(fmt.Append(nil, client.config.URL, " ", dimensions))
	return &Embedder{client, dimensions, fmt.Sprintf("%s %x", config.Model, server[:4])}
}

// Name changes with the server, the model and the dimensions.
func (e *Embedder) Name() string { return e.name }

var ownFlags = strings.NewReplacer("--llm-", "--embeddings-", "model's server", "embeddings server")

// Embed returns a unit vector for each text. A failure of the server's is a fault.
func (e *Embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	for some := range slices.Chunk(texts, mostInputs) {
		more, err := e.persist(ctx, some)
		if errors.Is(err, model.ErrTooLong) {
			err = &failure{advice: "A text is too long for the embedding model. Name one that takes 2,048 tokens or more."}
		}
		if failed, ok := errors.AsType[*failure](err); ok {
			return nil, e.client.public(&failure{advice: ownFlags.Replace(failed.advice), quote: failed.quote})
		} else if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func (e *Embedder) persist(ctx context.Context, texts []string) ([][]float32, error) {
	for attempt := 1; ; attempt++ {
		vectors, err := e.attempt(ctx, texts)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		wait, again := e.client.retryAfter(attempt, err)
		if !again {
			return vectors, err
		}
		if err := rest(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (e *Embedder) attempt(ctx context.Context, texts []string) ([][]float32, error) {
	request := struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Dimensions int      `json:"dimensions,omitempty"`
		Format     string   `json:"encoding_format"`
	}{Model: e.client.config.Model, Dimensions: e.dimensions, Format: "float"}
	for _, text := range texts {
		request.Input = append(request.Input, strings.ToValidUTF8(text[:min(len(text), longestInput)], ""))
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.client.config.Timeout, errSilent)
	defer cancel()
	response, err := e.client.send(ctx, http.MethodPost, "/embeddings", body)
	if err != nil {
		return nil, e.client.explain(ctx, err)
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode != http.StatusOK {
		return nil, e.client.refusal(response)
	}
	const perNumber = 40 // bytes, when indented
	body, err = io.ReadAll(io.LimitReader(response.Body, int64(len(texts))*MostDimensions*perNumber))
	if err != nil {
		return nil, e.client.explain(ctx, err)
	}
	var answer embeddings
	if json.Unmarshal(body, &answer) != nil {
		return nil, errForeign
	} else if answer.Error != nil {
		return nil, e.client.explain(ctx, answer.Error)
	}
	return answer.vectors(len(texts), e.dimensions)
}

type embeddings struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	} `json:"data"`
	Error *serverError `json:"error"`
}

var errVectors = &failure{advice: "The embeddings server did not give one usable vector for each text. Check that --embeddings-model names an embedding model."}

// vectors puts them in the order of their texts, and scales each to length 1, which not every server does.
func (answer embeddings) vectors(count, dimensions int) ([][]float32, error) {
	if len(answer.Data) != count {
		return nil, errVectors
	}
	vectors, size := make([][]float32, count), len(answer.Data[0].Embedding)
	for _, item := range answer.Data {
		var squares float64
		for _, x := range item.Embedding {
			squares += float64(x) * float64(x)
		}
		if item.Index < 0 || item.Index >= count || vectors[item.Index] != nil || len(item.Embedding) != size || size > MostDimensions || squares == 0 {
			return nil, errVectors
		}
		length := math.Sqrt(squares)
		for i, x := range item.Embedding {
			item.Embedding[i] = float32(float64(x) / length)
		}
		vectors[item.Index] = item.Embedding
	}
	if dimensions != 0 && size != dimensions {
		return nil, &failure{advice: fmt.Sprintf("The embeddings server gave %d dimensions, not %d. Set --embeddings-dimensions to %[1]d.", size, dimensions)}
	}
	return vectors, nil
}

// Check embeds three short texts.
func (e *Embedder) Check(ctx context.Context, report checkup.Report) {
	const topic = "embeddings"
	vectors, err := e.Embed(ctx, []string{"My kitchen tap is leaking.", "I am a plumber, and repair taps and pipes.", "I teach medieval poetry."})
	if err != nil {
		report.Fail(topic, "%s: %v", e.client.config.URL, err)
		return
	}
	var lead float32
	for i, x := range vectors[0] {
		lead += x * (vectors[1][i] - vectors[2][i])
	}
	switch size := len(vectors[0]); {
	case lead <= 0:
		report.Warn(topic, "%s puts a leaking tap no nearer to a plumber than to poetry. Check that it is an embedding model.", e.client.config.Model)
	case size > LargeDimensions:
		report.Warn(topic, "%s gives %d dimensions, and PostgreSQL indexes %d at most. If the model allows it, set --embeddings-dimensions.", e.client.config.Model, size, LargeDimensions)
	default:
		report.OK(topic, "%s at %s gives %d dimensions.", e.client.config.Model, e.client.config.URL, size)
	}
}
