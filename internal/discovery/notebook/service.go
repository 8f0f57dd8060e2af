package notebook

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
)

// The subject of these events is the entry, and their detail names the user and the kind.
const (
	Saved   bus.Type = "notebook.saved"
	Removed bus.Type = "notebook.removed"
)

// BeginsToWithhold is in the detail of Saved if, until then, no rule withheld its person's words.
const BeginsToWithhold = "withholds"

// Service keeps the notebooks. Set its fields while wiring, then call Register.
type Service struct {
	DB  *store.DB
	Bus *bus.Bus
	Log *slog.Logger
	// Nearness returns how near each text is to a query in meaning.
	Nearness func(ctx context.Context, query string, texts []string) ([]float32, error)
	// Reflector may be nil, and then only people write entries.
	Reflector Reflector
	// Episodes reads what happened, for each occasion.
	Episodes map[Occasion]func(ctx context.Context, due Due) (Episode, error)

	reflections *jobs.Kind[Due]
}

// owners are a person, and their built-in agent when they chat with it.
var owners = access.Need{Browser: true, CLI: true, Agent: true, Actions: access.Negotiations, Unscoped: true, BuiltIn: true}

var errFull = fault.New(fault.Invalid, "You have %d disclosure rules, which is the most. Delete one first.", caps[Rule])

// List returns who's entries, newest first.
func (s *Service) List(ctx context.Context, who access.Actor) ([]Entry, error) {
	if err := owners.Check(who); err != nil {
		return nil, err
	}
	entries, err := s.Of(ctx, who.Person)
	return append([]Entry{}, entries[who.Person]...), err
}

// Get returns the one of who's entries whose id starts with prefix.
func (s *Service) Get(ctx context.Context, who access.Actor, prefix string) (Entry, error) {
	entries, err := s.List(ctx, who)
	if err != nil {
		return Entry{}, err
	}
	return byPrefix(entries, prefix)
}

func byPrefix(entries []Entry, prefix string) (Entry, error) {
	return store.ByPrefix(entries, func(e Entry) string { return e.ID }, prefix, "note")
}

// Dictate adds an entry in who's own words. Only a dossier has a counterpart.
func (s *Service) Dictate(ctx context.Context, who access.Actor, kind Kind, text, counterpartID string) (saved Entry, err error) {
	if text, err = Tidy(text); err != nil {
		return saved, err
	}
	if caps[kind] == 0 || (kind == Dossier) != (counterpartID != "") {
		return saved, fault.New(fault.Invalid, "The kind is %s, %s or %s, or else %s with the userId of whom it is about.", Rule, Limit, Tactic, Dossier)
	}
	err = s.change(ctx, who, func(b *book) error {
		if kind == Dossier {
			if known, err := opportunity.Acquainted(ctx, b.tx, who, counterpartID); err != nil || !known {
				return cmp.Or(err, fault.New(fault.NotFound, "You have not been introduced to that person."))
			}
		}
		saved, err = b.add(ctx, Entry{Kind: kind, Source: Dictated, Text: text, Confidence: dictated, Counterpart: counterpartID})
		return err
	})
	return saved, err
}

// Edit replaces an entry's text, which makes it who's own word.
func (s *Service) Edit(ctx context.Context, who access.Actor, prefix, text string) (saved Entry, err error) {
	if text, err = Tidy(text); err != nil {
		return saved, err
	}
	err = s.change(ctx, who, func(b *book) error {
		if saved, err = byPrefix(b.entries, prefix); err != nil {
			return err
		}
		saved.Source, saved.Text, saved.Confidence, saved.Negotiation, saved.Turns = Dictated, text, dictated, "", nil
		saved, err = b.save(ctx, saved)
		return err
	})
	return saved, err
}

// Remove deletes an entry.
func (s *Service) Remove(ctx context.Context, who access.Actor, prefix string) (removed Entry, err error) {
	err = s.change(ctx, who, func(b *book) error {
		if removed, err = byPrefix(b.entries, prefix); err != nil {
			return err
		}
		return b.remove(ctx, removed)
	})
	return removed, err
}

// KeepAnswer keeps the answer of a person who was consulted as a disclosure rule, if there is room for one.
// It withholds their words only if they wrote it when asked what may be disclosed.
func (s *Service) KeepAnswer(ctx context.Context, tx *store.Tx, asked question.Question, onDisclosure bool) error {
	if asked.State != question.Answered {
		return nil
	}
	rule := Entry{Kind: Rule, Source: Answered, Text: oneLine(asked.FreeText), Question: asked.Prompt, Confidence: answered, Withholds: onDisclosure}
	if rule.Text == "" {
		rule.Source, rule.Text, rule.Withholds = Chosen, strings.Join(asked.Selected, ", "), false
	}
	b, err := s.open(ctx, tx, access.AgentOf(asked.Person))
	if err != nil || rule.Text == "" {
		return err
	}
	if _, err := b.add(ctx, rule); !errors.Is(err, errFull) {
		return err
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Tidy returns a text as an entry would hold it, or says why none can.
func Tidy(text string) (string, error) {
	if err := store.CheckText("The note", text); err != nil {
		return "", err
	}
	if text = oneLine(text); text == "" || utf8.RuneCountInString(text) > MostText {
		return "", fault.New(fault.Invalid, "A note has 1 to %d characters.", MostText)
	}
	return text, nil
}
