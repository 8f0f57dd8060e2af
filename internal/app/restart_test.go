package app_test

import (
	"context"
	"strings"
	"testing"

	"parley/internal/adapter/encoder/encodertest"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/discovery/local"
)

func TestKeywordsFirstThenTheEncoder(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		// These two share a meaning and no word.
		client, counsel := seeker("Flo", "I need a lawyer"), provider("Gus", "I am an attorney")
		p := open(t, config, nil)
		p.want(p.club(cy, di, client, counsel, ed), "Cy>Di")
		community := p.club(cy, di, client, counsel)
		p.want(community, "Cy>Di")
		p.close()

		p = open(t, config, encodertest.Remembering(t))
		for _, want := range []int{4, 0} { // not Ed, who left
			if stale, err := p.Matching.Reindex(t.Context()); err != nil || stale != want {
				t.Errorf("indexed %d people again, want %d: %v", stale, want, err)
			}
			p.want(community, "Cy>Di", "Flo>Gus")
		}
	})
}

// stuck is an encoder that never finishes with a certain word.
type stuck struct {
	local.Encoder
	word    string
	reached chan struct{}
}

func (s stuck) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if !strings.Contains(strings.ToLower(strings.Join(texts, " ")), s.word) {
		return s.Encoder.Embed(ctx, texts)
	}
	s.reached <- struct{}{}
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestWorkThatWasClosedMidwayFinishesAfterReopening(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, config store.Config) {
		// Only the indexing job reads a bio, and no word list of the judge's has this word.
		keeper := ed
		keeper.Bio = []string{"Zorblax keeper"}
		encoder := stuck{encodertest.Remembering(t), "zorblax", make(chan struct{}, 8)}
		p := open(t, config, encoder)
		p.want(p.club(ana, bo, cy), "Ana>Bo")
		community := p.club(ana, bo, cy, di, keeper)
		drained := make(chan error, 1)
		waiting, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() { drained <- p.Jobs.Drain(waiting) }()
		select {
		case err := <-drained:
			t.Fatalf("the work ended before it reached the bio: %v", err)
		case <-encoder.reached:
		}
		cancel()
		<-drained
		p.close()

		open(t, config, encodertest.Remembering(t)).want(community, "Ana>Bo", "Cy>Di")
	})
}
