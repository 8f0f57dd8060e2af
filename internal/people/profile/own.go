package profile

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/people/account"
)

// SetAvatar makes an uploaded picture the avatar of who's person.
func (s *Service) SetAvatar(ctx context.Context, who access.Actor, upload []byte) error {
	path, err := s.Accounts.StoreAvatar(ctx, who, upload)
	if err == nil {
		_, err = s.Edit(ctx, who, Edit{Avatar: &path})
	}
	return err
}

// SetSocial puts one link on who's profile, or takes it off.
func (s *Service) SetSocial(ctx context.Context, who access.Actor, link account.Social, shown bool) error {
	_, err := s.change(ctx, who, func(own *record) error {
		if own.Socials = slices.DeleteFunc(own.Socials, func(held account.Social) bool { return held == link }); shown {
			own.Socials = append(own.Socials, link)
		}
		return nil
	})
	return err
}
