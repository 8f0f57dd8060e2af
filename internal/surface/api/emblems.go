package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/people/emblem"
)

func (a *API) emblemRoutes() {
	type (
		stored struct {
			ImageURL string `json:"imageUrl"`
		}
		byName struct {
			Name string `path:"name"`
		}
		jpeg struct {
			Type  string `header:"Content-Type"`
			Cache string `header:"Cache-Control"`
			Body  []byte
		}
	)
	route(a, "POST /api/storage/index-images", "Upload a picture, to set as a network's imageUrl within an hour", only(access.Human, "upload_network_picture"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[stored], error) {
			form, err := a.uploaded(ctx, "image")
			if err != nil {
				return nil, err
			}
			path, err := a.Emblems.Store(ctx, who, form.content)
			return ok(stored{a.Origin + path}, err)
		}, takesFile("image"))
	route(a, "GET "+emblem.Prefix+"{name}", "Get a network's picture", only(access.Public, "read_network_picture"),
		func(ctx context.Context, _ access.Actor, in *byName) (*jpeg, error) {
			content, err := a.Emblems.Get(ctx, emblem.Prefix+in.Name)
			return &jpeg{"image/jpeg", "private, max-age=86400", content}, err
		})
}
