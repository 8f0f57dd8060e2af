package network

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/network/internal/query"
)

// mostOwned keeps one person from filling the list of open networks.
const mostOwned = 100

// Draft is a network to be created.
type Draft struct {
	Title    string `json:"title" minLength:"1" maxLength:"200"`
	Prompt   string `json:"prompt,omitempty" maxLength:"4000" doc:"What the network is for"`
	ImageURL string `json:"imageUrl,omitempty" maxLength:"2000"`
	Policy   Policy `json:"joinPolicy,omitempty" enum:"anyone,invite_only" doc:"invite_only unless given"`
	Cap      int    `json:"introductionCap,omitempty" minimum:"1" maximum:"1000" doc:"The most introductions that one member gets; 3 unless given"`
}

func (d Draft) check() error {
	if strings.TrimSpace(d.Title) == "" {
		return fault.New(fault.Invalid, "A network needs a title.")
	}
	if image, err := url.Parse(d.ImageURL); d.ImageURL != "" && (err != nil || image.Scheme != "https" && image.Scheme != "http" || image.Host == "") {
		return fault.New(fault.Invalid, "imageUrl must start with https:// or http://.")
	}
	return store.CheckText("The network", d.Title+d.Prompt+d.ImageURL)
}

// Settings are changes to a network. What is left out stays as it is.
type Settings struct {
	Title    *string `json:"title,omitempty" minLength:"1" maxLength:"200"`
	Prompt   *string `json:"prompt,omitempty" maxLength:"4000" doc:"What the network is for"`
	ImageURL *string `json:"imageUrl,omitempty" maxLength:"2000"`
	Policy   Policy  `json:"joinPolicy,omitempty" enum:"anyone,invite_only"`
	Cap      int     `json:"introductionCap,omitempty" minimum:"1" maximum:"1000" doc:"The most introductions that one member gets"`
}

// Create makes a network that who's person owns.
func (s *Service) Create(ctx context.Context, who access.Actor, draft Draft) (created View, err error) {
	if who.Network != "" {
		return View{}, errOutOfScope
	}
	draft.Title = strings.TrimSpace(draft.Title)
	if err := draft.check(); err != nil {
		return View{}, err
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if count, err := query.New(tx).CountOwned(ctx, who.Person); err != nil {
			return err
		} else if count >= mostOwned {
			return fault.New(fault.Conflict, "One person can own at most %d networks. Delete one first.", mostOwned)
		}
		id, err := s.insert(ctx, tx, who, draft)
		if err != nil {
			return err
		}
		if err := s.admit(ctx, tx, who, id, who.Person, RoleOwner, Sharing{}); err != nil {
			return err
		}
		created, err = getRecounted(ctx, tx, who, id)
		return err
	})
	return created, err
}

// Update changes a network, and returns it with the names of the settings that differ.
func (s *Service) Update(ctx context.Context, who access.Actor, id string, settings Settings) (updated View, changed []string, err error) {
	changed = []string{}
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		next := Draft{
			strings.TrimSpace(or(settings.Title, v.Title)), or(settings.Prompt, v.Prompt), or(settings.ImageURL, v.ImageURL),
			cmp.Or(settings.Policy, v.Policy), cmp.Or(settings.Cap, v.Cap),
		}
		if err := next.check(); err != nil {
			return err
		}
		for name, differs := range map[string]bool{
			"title": next.Title != v.Title, "prompt": next.Prompt != v.Prompt, "imageUrl": next.ImageURL != v.ImageURL,
			"joinPolicy": next.Policy != v.Policy, "introductionCap": next.Cap != v.Cap,
		} {
			if differs {
				changed = append(changed, name)
			}
		}
		if updated = v; len(changed) == 0 {
			return nil
		}
		slices.Sort(changed)
		err = query.New(tx).UpdateNetwork(ctx, query.UpdateNetworkParams{
			ID: v.ID, Title: next.Title, Prompt: next.Prompt, ImageUrl: next.ImageURL, JoinPolicy: string(next.Policy),
		})
		if err != nil {
			return fmt.Errorf("change network: %w", err)
		}
		if err := s.setCap(ctx, tx, who, v.ID, next.Cap); err != nil {
			return err
		}
		updated, err = s.announce(ctx, tx, who, v.ID, changed...)
		return err
	})
	return updated, changed, err
}

// RotateCode gives a network a new link code, which voids the old.
func (s *Service) RotateCode(ctx context.Context, who access.Actor, id string) (updated View, err error) {
	err = s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if err := query.New(tx).SetLinkCode(ctx, query.SetLinkCodeParams{ID: v.ID, LinkCode: newCode()}); err != nil {
			return fmt.Errorf("change link code: %w", err)
		}
		updated, err = s.announce(ctx, tx, who, v.ID, "linkCode")
		return err
	})
	return updated, err
}

// announce records which settings changed, and returns the network as it now is.
func (s *Service) announce(ctx context.Context, tx *store.Tx, who access.Actor, id string, settings ...string) (View, error) {
	if _, err := s.bus.Emit(ctx, tx, who, Changed, id, bus.Detail{"settings": strings.Join(settings, ",")}); err != nil {
		return View{}, err
	}
	return Get(ctx, tx, who, id)
}

// Delete ends a network. Every member leaves it first.
func (s *Service) Delete(ctx context.Context, who access.Actor, id string) error {
	return s.write(ctx, func(tx *store.Tx) error {
		v, err := Owned(ctx, tx, who, id)
		if err != nil {
			return err
		}
		return s.dissolve(ctx, tx, who, v.ID)
	})
}

func (s *Service) dissolve(ctx context.Context, tx *store.Tx, who access.Actor, id string) error {
	members, err := Members(ctx, tx, id)
	if err != nil {
		return fmt.Errorf("read members: %w", err)
	}
	for _, member := range members {
		if err := s.drop(ctx, tx, who, id, member); err != nil {
			return err
		}
	}
	if err := query.New(tx).DeleteNetwork(ctx, id); err != nil {
		return fmt.Errorf("delete network: %w", err)
	}
	_, err = s.bus.Emit(ctx, tx, who, Deleted, id, nil)
	return err
}
