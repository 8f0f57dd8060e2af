package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/profile/internal/query"
)

// Consent is what a person has allowed. Nil means that they have not said.
type Consent struct {
	Lookup *bool  `json:"publicProfileLookupGranted,omitempty" doc:"true: previews read the links that they are given. false: no agent has links read for the profile."`
	Import *bool  `json:"edgeosImportGranted,omitempty" doc:"Recorded only. Parley imports nothing from EdgeOS."`
	Source string `json:"source,omitempty" maxLength:"100" doc:"Where the person said so"`
}

// Consented is a Consent on record.
type Consented struct {
	Consent
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

func (c Consent) refusesLookup() bool { return c.Lookup != nil && !*c.Lookup }

// AllowsLookup reports whether the person has said yes.
func (c Consent) AllowsLookup() bool { return c.Lookup != nil && *c.Lookup }

// Consent returns that of who's person.
func (s *Service) Consent(ctx context.Context, who access.Actor) (Consented, error) {
	return readConsent(ctx, s.DB.Read(), who.Person)
}

func readConsent(ctx context.Context, from store.Querier, userID string) (c Consented, err error) {
	rows, err := query.New(from).ListConsent(ctx, userID)
	if err == nil && len(rows) > 0 {
		err = json.Unmarshal([]byte(rows[0]), &c)
	}
	return c, err
}

// RecordConsent changes what is given. An agent cannot turn its person's no into a yes.
func (s *Service) RecordConsent(ctx context.Context, who access.Actor, given Consent) (c Consented, err error) {
	if given.Lookup == nil && given.Import == nil {
		return c, fault.New(fault.Invalid, "Give publicProfileLookupGranted or edgeosImportGranted.")
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return err
		}
		if c, err = readConsent(ctx, tx, who.Person); err != nil {
			return err
		}
		if c.refusesLookup() && given.AllowsLookup() && !who.Decides() {
			return errNoLookup
		}
		c = Consented{Consent{cmp.Or(given.Lookup, c.Lookup), cmp.Or(given.Import, c.Import), given.Source}, store.Time(tx.Now)}
		encoded, err := json.Marshal(c)
		if err == nil {
			err = query.New(tx).SaveConsent(ctx, query.SaveConsentParams{UserID: who.Person, Choices: string(encoded)})
		}
		if err == nil {
			_, err = s.Bus.Emit(ctx, tx, who, account.DetailsChanged, who.Person, bus.Detail{"changed": "consent"})
		}
		return err
	})
	return c, err
}

var errNoLookup = fault.New(fault.Forbidden, "This person has declined to have their public pages read. They can allow it under Settings, Add to profile.")
