package encoder

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"parley/internal/core/linalg"
)

func TestVectorIsTheSameInAnyBatch(t *testing.T) {
	alone := loadTiny(t, 1)
	encoders := []*Encoder{alone, loadTiny(t, 2), loadTiny(t, 7)}
	text := rapid.StringMatching(`([a-z]{1,9}[ .]){0,9}`)
	onEveryKernel(t, rapid.MakeCheck(func(r *rapid.T) {
		texts := rapid.SliceOfN(text, 0, 6).Draw(r, "texts")
		e := encoders[rapid.IntRange(0, len(encoders)-1).Draw(r, "encoder")]
		for i, got := range embed(t, e, texts...) {
			if !slices.Equal(got, embed(t, alone, texts[i])[0]) {
				r.Fatalf("text %d differs from its vector alone", i)
			}
			if length := linalg.Dot(got, got); !(math.Abs(float64(length)-1) < 1e-5) {
				r.Fatalf("text %d has squared length %v", i, length)
			}
		}
	}))
}

func TestRealVectorIsTheSameForConcurrentCallers(t *testing.T) {
	e := loadReal(t, Default)
	texts := []string{"welder", "seeking a patent lawyer in Lisbon", strings.Repeat("We grow hazelnuts. ", 8), "", "tutor"}
	want := embed(t, e, texts...)
	var callers sync.WaitGroup
	for first := range texts {
		callers.Go(func() {
			got, err := e.Embed(t.Context(), texts[first:])
			if err != nil || !slices.EqualFunc(got, want[first:], slices.Equal) {
				t.Errorf("texts from %d on differ: %v", first, err)
			}
		})
	}
	callers.Wait()
}

func TestLongTextIsTheWeightedMeanOfItsChunks(t *testing.T) {
	e := loadTiny(t, 2)
	// 32 and 12 tokens, with no boundary between words nearer the middle.
	head, tail := "ab "+strings.Repeat("c", 30), "zyx wvu tsr qpo"
	v := embed(t, e, head, tail, head+" "+tail)
	want := make([]float32, e.model.dims)
	for i := range want {
		want[i] = 32*v[0][i] + 12*v[1][i]
	}
	normalise(want)
	if d := distance(v[2], want); !(d < 1e-6) {
		t.Errorf("%g away from the weighted mean", d)
	}
}

func TestEndOfAVeryLongTextCounts(t *testing.T) {
	e := loadTiny(t, 2)
	body := strings.Repeat("hazelnuts ", 300) // about 75 windows
	v := embed(t, e, body+"welder", body+"lawyer")
	if d := distance(v[0], v[1]); !(d > 1e-5) {
		t.Errorf("another last word moved the vector by only %g", d)
	}
}

func TestTextsKeepTheirPlacesAcrossRounds(t *testing.T) {
	e := loadTiny(t, 2)
	e.bert.layers = nil // embeddings alone tell the texts apart, and quickly
	distinct := []string{"one", strings.Repeat("two words ", 20), "three of them"}
	want := embed(t, e, distinct...)
	for i, got := range embed(t, e, slices.Repeat(distinct, roundTokens/150)...) {
		if !slices.Equal(got, want[i%len(want)]) {
			t.Fatalf("text %d has another's vector", i)
		}
	}
}

func TestBatchesAreBoundedAndComplete(t *testing.T) {
	const window = 256
	rapid.Check(t, func(t *rapid.T) {
		var chunks []chunk
		for i, n := range rapid.SliceOfN(rapid.IntRange(markers, window), 1, 200).Draw(t, "lengths") {
			chunks = append(chunks, chunk{text: i, tokens: make([]int32, n)})
		}
		all := batches(chunks, rapid.IntRange(1, 64).Draw(t, "cores"))
		for _, batch := range all {
			if n := countTokens(batch); n == 0 || n > batchTokens+window {
				t.Fatalf("a batch of %d tokens", n)
			}
		}
		if !slices.EqualFunc(slices.Concat(all...), chunks, func(a, b chunk) bool { return a.text == b.text }) {
			t.Fatal("chunks were lost, repeated or reordered")
		}
	})
}

func TestEmbedStopsWithItsContext(t *testing.T) {
	e := loadTiny(t, 1)
	synctest.Test(t, func(t *testing.T) {
		e.idle = idleWorkspaces(1)
		busy := <-e.idle
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait() // until Embed queues for the workspace
			cancel()
		}()
		if vectors, err := e.Embed(ctx, []string{"waiting"}); vectors != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("while queued: %d vectors, error %v", len(vectors), err)
		}

		e.idle <- busy
		if _, err := e.Embed(ctx, []string{"too late"}); !errors.Is(err, context.Canceled) || busy.state.Height() > 0 {
			t.Errorf("already cancelled: error %v, %d rows used", err, busy.state.Height())
		}
		embed(t, e, "still works")
	})
}
