package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/people/account"
	"parley/internal/people/profile"
)

func (a *API) userRoutes() {
	type (
		userCard struct {
			User profile.Card `json:"user"`
		}
		storedAvatar struct {
			AvatarURL string `json:"avatarUrl"`
		}
		editedAccount struct {
			User account.User `json:"user"`
		}
	)
	route(a, "GET /api/users/{id}", "Read the profile of someone whom you know", a.as("read_user_contexts"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[userCard], error) {
			card, err := a.Profiles.Card(ctx, who, in.ID)
			return ok(userCard{card}, err)
		})
	route(a, "PATCH /api/auth/profile/update", "Change your profile", a.as("update_profile"),
		func(ctx context.Context, who access.Actor, in *struct{ Body profile.Edit }) (*reply[editedAccount], error) {
			user, err := skill.Invoke[account.User](ctx, a.Gate, who, "update_profile", in.Body)
			return ok(editedAccount{user}, err)
		})
	route(a, "POST /api/storage/avatars", "Upload a picture, to set as your avatar within an hour", only(access.Human, "upload_avatar"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[storedAvatar], error) {
			form, err := a.uploaded(ctx, "avatar")
			if err != nil {
				return nil, err
			}
			path, err := a.Accounts.StoreAvatar(ctx, who, form.content)
			return ok(storedAvatar{path}, err)
		}, takesFile("avatar"))
}
