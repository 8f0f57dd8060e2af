package bus

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"parley/internal/core/store"
)

// Text is what someone wrote. It lies beside its event, in its own package's table,
// where it can be erased. The zero Text is an erased one.
type Text struct {
	// Salt is erased with the text, so that nobody can then test guesses against the digest.
	Salt string
	// Body is prose, to be shown. Data is whatever else the digest covers.
	Body, Data string
}

// NewSalt returns the salt for a new Text.
func NewSalt() string { return rand.Text() }

// Digest is what the text's event holds of it.
func (t Text) Digest() string {
	sum := hmac.New(sha256.New, []byte(t.Salt))
	sum.Write(fmt.Appendf(nil, "%d:%s%s", len(t.Body), t.Body, t.Data))
	return hex.EncodeToString(sum.Sum(nil))
}

// Source returns the text that lies beside an event, or the zero Text if it is gone. It checks no permission.
type Source func(ctx context.Context, from store.Querier, event Event) (Text, error)

// Keeps says where the texts of some types of event lie. Call it while wiring.
func (b *Bus) Keeps(source Source, types ...Type) {
	for _, kind := range types {
		b.sources[kind] = source
	}
}

// TextOf returns the text beside an event, and whether it ever had one. It checks no permission.
func (b *Bus) TextOf(ctx context.Context, from store.Querier, event Event) (text Text, had bool, err error) {
	source := b.sources[event.Type]
	if source == nil || event.Detail[Digest] == "" {
		return Text{}, false, nil
	}
	text, err = source(ctx, from, event)
	return text, true, err
}
