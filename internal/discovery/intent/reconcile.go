package intent

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network"
)

// meant reports whether a model took a statement to be about this intent, and the words bear that out.
// A wrong no leaves a second intent, where a wrong yes would lose one.
func (s *Service) meant(said Statement, found *Finding, v View) bool {
	if found == nil || found.Held != v.ID || found.Was != v.statement().Fingerprint() {
		return false
	}
	if said.Side.Wants() != v.Side.Wants() || !s.Judge.Akin(said, v.statement()) {
		return false
	}
	names := func(text, anchor string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(anchor))
	}
	return names(v.Text, found.Anchor) && (found.Relation == Ends || v.found == nil || names(said.Text, v.found.Anchor))
}

// close ends the one intent that a person's words take back, if there is one.
func (s *Service) close(ctx context.Context, tx *store.Tx, who access.Actor, ended Statement, found *Finding) ([]Saved, error) {
	views, err := own(ctx, tx, who)
	views = slices.DeleteFunc(views, func(v View) bool { return !v.Live() })
	named := slices.IndexFunc(views, func(v View) bool { return s.meant(ended, found, v) })
	// The model may not have been shown an intent that the words fit as well.
	unseen := func(v View) bool { return v.Incognito && s.Judge.Ends(ended, v.statement()) }
	if named >= 0 {
		id := views[named].ID
		views = slices.DeleteFunc(views, func(v View) bool { return v.ID != id && !unseen(v) })
	} else {
		views = slices.DeleteFunc(views, func(v View) bool { return !s.Judge.Ends(ended, v.statement()) })
	}
	switch {
	case err != nil || len(views) == 0:
		return nil, err
	case len(views) > 1:
		return nil, fault.New(fault.Conflict, "%q could mean %d of your intents. End one by its id, with delete_intent.", ended.Text, len(views))
	case views[0].beyond:
		return nil, errBeyond
	}
	err = s.end(ctx, tx, who, &views[0], StatusExpired)
	return []Saved{{View: views[0], Outcome: "closed", Act: Act{1, "DECLARATION"}}}, err
}

// Effect is what saving a statement does to an intent that its person has.
type Effect struct {
	Relation Relation `json:"relation" enum:"repeats,extends,replaces"`
	IntentID string   `json:"intentId"`
	Summary  string   `json:"summary"`

	held View
	// merged is the text that Extends leaves.
	merged string
}

// effectOf returns nil for a statement that is new to its person.
func (s *Service) effectOf(views []View, incognito bool, next placed) *Effect {
	views = slices.DeleteFunc(slices.Clone(views), func(v View) bool { return !v.Live() || v.Incognito != incognito || v.Side != next.Side })
	on := func(v View, relation Relation, merged string) *Effect {
		return &Effect{relation, v.ID, v.Summary, v, merged}
	}
	if i := slices.IndexFunc(views, func(v View) bool { return v.statement().Fingerprint() == next.Fingerprint() }); i >= 0 {
		return on(views[i], Repeats, "")
	}
	for _, v := range views {
		// Neither's words may reach a network that they were not meant for.
		wider := v.beyond || slices.ContainsFunc(v.Networks, func(id string) bool { _, meant := next.networks[id]; return !meant })
		kept := slices.ContainsFunc(next.networkIDs(), func(id string) bool { return !slices.Contains(v.Networks, id) })
		if next.found != nil && !s.meant(next.Statement, next.found, v) {
			continue
		}
		if (next.found == nil || next.found.Relation == Extends) && !wider && s.Judge.Refines(next.Statement, v.statement()) {
			return on(v, Extends, next.Text)
		}
		if next.found == nil {
			continue
		}
		merged := strings.TrimRight(v.Text, " \n.") + ". " + next.Text
		switch relation := next.found.Relation; {
		case relation == Repeats && !kept, relation == Replaces && !wider,
			relation == Extends && !wider && !kept && utf8.RuneCountInString(merged) <= LongestText:
			return on(v, relation, merged)
		}
	}
	return nil
}

// reconcile saves a statement, as a new intent unless it is plainly one that its person has.
func (s *Service) reconcile(ctx context.Context, tx *store.Tx, who access.Actor, draft Draft, next placed) (Saved, error) {
	if err := mayShare(ctx, tx, who, draft.NetworkID); err != nil {
		return Saved{}, err
	}
	views, err := own(ctx, tx, who)
	if err != nil {
		return Saved{}, err
	}
	saved, effect := Saved{Outcome: "created"}, s.effectOf(views, draft.Incognito, next)
	if effect != nil && effect.Relation == Replaces {
		if err := s.end(ctx, tx, who, &effect.held, StatusExpired); err != nil {
			return saved, err
		}
		saved.Replaced, effect = effect, nil
	}
	switch {
	case effect == nil:
		var created bus.Cause
		saved.ID, created, err = s.insert(ctx, tx, who, draft, next)
		ctx = bus.Because(ctx, created)
	case effect.Relation == Repeats:
		saved.View, saved.Outcome = effect.held, "duplicate"
	default:
		saved.View, saved.Outcome = effect.held, "updated"
		saved.pinned, saved.found = saved.pinned || draft.pinned || draft.NetworkID != "", next.found
		err = s.edit(ctx, tx, who, &saved.View, Statement{effect.merged, next.Side}, draft.Incognito)
	}
	if err != nil {
		return saved, err
	}
	memberships, err := network.Of(ctx, tx, who.Person)
	for _, id := range memberships {
		if fit, meant := next.networks[id]; err == nil && meant {
			err = s.share(ctx, tx, who, saved.ID, in(who.Person, id), fit)
		}
	}
	if err == nil {
		saved.View, err = get(ctx, tx, who, saved.ID)
	}
	return saved, err
}
