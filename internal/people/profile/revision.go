package profile

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/people/account"
)

// Revision is a change to a profile, in words.
type Revision struct {
	Action  string            `json:"action,omitempty" maxLength:"4000" doc:"Such as: I teach cello. I no longer work at Acme. Or: set location to Porto"`
	Details string            `json:"details,omitempty" maxLength:"4000"`
	Socials map[string]string `json:"socials,omitempty" maxProperties:"20" doc:"Label to link. An empty link removes it."`
}

var (
	setting  = regexp.MustCompile(`(?is)^(?:please )?(?:set|change|update|replace) (?:my |the )?(name|location|bio)\b(?: to\b| with\b|:)?(.*)`)
	ordering = regexp.MustCompile(`(?is)^(?:please )?(add|update|set|change|note|remove|delete)\b(?: that\b| my\b)?(.*)`)
	// What an order may name without saying anything of its own.
	parts    = regexp.MustCompile(`(?i)^(an? |the |new )*(profile|context|premises?|facts?|socials?|links?|(skill|interest)s?)?:?$`)
	toList   = regexp.MustCompile(`(?i)^(.*) (?:to|as) (?:my |an? )?(skill|interest)s?\.?$`)
	errVague = fault.New(fault.Invalid, "Say what is true now, such as \"I teach cello\", \"I no longer work at Acme\" or \"set location to Porto\".")
)

// text returns a revision as plain statements.
func (r Revision) text() string {
	order := ordering.FindStringSubmatch(strings.TrimSpace(r.Action))
	if order == nil {
		return r.Action + "\n" + r.Details
	}
	verb, rest := strings.ToLower(order[1]), strings.TrimSpace(order[2])
	part, item := parts.FindStringSubmatch(rest), toList.FindStringSubmatch(rest)
	switch removes := verb == "remove" || verb == "delete"; {
	case removes && part != nil:
		return "remove " + r.Details
	case removes:
		return r.Action + "\n" + r.Details
	case part != nil && part[3] != "":
		return part[3] + "s: " + r.Details
	case part != nil || verb != "add" && verb != "note":
		return r.Details
	case item != nil:
		return item[2] + "s: " + item[1]
	}
	return rest + "\n" + r.Details
}

// Revise adds and retracts premises, or sets one field. It adds nothing to the bio unasked.
func (s *Service) Revise(ctx context.Context, who access.Actor, revision Revision) (Saved, error) {
	var d Draft
	for _, label := range slices.Sorted(maps.Keys(revision.Socials)) {
		d.Socials = append(d.Socials, account.Social{Label: label, Value: revision.Socials[label]})
	}
	if field := setting.FindStringSubmatch(strings.TrimSpace(revision.Action)); field != nil {
		name, value := strings.ToLower(field[1]), strings.TrimSpace(cmp.Or(strings.TrimSpace(field[2]), revision.Details))
		if value == "" || name != "bio" && len([]rune(value)) > 200 {
			return Saved{}, fault.New(fault.Invalid, "Give the new %s. A name or a location has at most 200 characters.", name)
		}
		*map[string]*string{"name": &d.Identity.Name, "location": &d.Identity.Location, "bio": &d.Identity.Bio}[name] = value
		return s.Confirm(ctx, who, d)
	}
	text := revision.text()
	if len(words(text)) == 0 && len(d.Socials) == 0 {
		return Saved{}, errVague
	}
	r, err := s.understand(ctx, who, sources{Words: text}, ownWords, briefly)
	if err != nil {
		return Saved{}, err
	}
	r.Name, r.Bio = "", ""
	return s.save(ctx, who, r, d.Socials)
}
