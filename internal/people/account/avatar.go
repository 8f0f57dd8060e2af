package account

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account/internal/query"
	"parley/internal/people/account/picture"
)

// AvatarPrefix starts the path of every uploaded avatar.
const AvatarPrefix = "/avatars/"

func (s *Service) avatars() picture.Shelf {
	return picture.Shelf{Files: s.Files, Prefix: AvatarPrefix, Folder: "avatars"}
}

// StoreAvatar keeps a picture under an unguessable path. It is erased unless
// who's person soon sets that as their avatar.
func (s *Service) StoreAvatar(ctx context.Context, who access.Actor, upload []byte) (path string, err error) {
	if err := access.Human.Check(who); err != nil {
		return "", err
	}
	return s.avatars().Put(ctx, upload, func(path string) error {
		return s.DB.Write(ctx, func(tx *store.Tx) error {
			return query.New(tx).InsertAvatar(ctx, query.InsertAvatarParams{Path: path, UserID: store.Null(who.Person), EraseAt: tx.Now + picture.Grace.Milliseconds()})
		})
	})
}

// useAvatar keeps the upload that avatar names, if it names one, and gives up the one in use before.
func useAvatar(ctx context.Context, tx *store.Tx, userID, avatar string) error {
	queries, user := query.New(tx), store.Null(userID)
	if strings.HasPrefix(avatar, AvatarPrefix) {
		if kept, err := queries.KeepAvatar(ctx, query.KeepAvatarParams{Path: avatar, UserID: user, Now: tx.Now}); err != nil {
			return fmt.Errorf("keep avatar: %w", err)
		} else if kept == 0 {
			return fault.New(fault.Invalid, "That avatar is not one that you have uploaded, or it has been replaced.")
		}
	}
	return queries.DropOtherAvatars(ctx, query.DropOtherAvatarsParams{Path: avatar, UserID: user, Now: tx.Now})
}

// Avatar returns a JPEG that is in use, to any person who knows its path.
func (s *Service) Avatar(ctx context.Context, who access.Actor, path string) ([]byte, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	return s.avatars().Get(ctx, path, query.New(s.DB.Read()).AvatarInUse)
}

// ExportAvatar returns the picture of who's person, or nothing.
func (s *Service) ExportAvatar(ctx context.Context, who access.Actor) (any, error) {
	user, err := s.Me(ctx, who)
	if err != nil {
		return nil, err
	}
	content, err := s.Avatar(ctx, who, user.Avatar)
	if errors.Is(err, picture.ErrNone) {
		return nil, nil
	}
	return content, err
}

// SweepAvatars erases the files that nobody uses. What fails is tried again the next time.
func (s *Service) SweepAvatars(ctx context.Context) error {
	due, err := query.New(s.DB.Read()).ListAvatarsDue(ctx, s.DB.Now())
	for _, path := range due {
		if err := s.avatars().Erase(ctx, path); err != nil {
			return err
		}
		if err := s.DB.Write(ctx, func(tx *store.Tx) error { return query.New(tx).DeleteAvatar(ctx, path) }); err != nil {
			return err
		}
	}
	return err
}
