package api

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/people/contact"
	"parley/internal/people/grant"
)

type (
	googleState struct {
		Available bool          `json:"available" doc:"Whether this server is set up for Google"`
		Grants    []grant.Grant `json:"grants"`
	}
	googleLeft struct {
		Revoked bool `json:"revoked" doc:"False if Google could not be told. The tokens are erased here either way."`
	}
)

func (a *API) contactRoutes() {
	a.expose("GET /api/contacts", "list_contacts")
	a.expose("GET /api/contacts/search", "search_contacts")
	a.expose("POST /api/contacts", "add_contact")
	a.expose("DELETE /api/contacts", "remove_all_contacts")
	a.expose("DELETE /api/contacts/{contactUserId}", "remove_contact")
	a.expose("POST /api/contacts/import", "import_contacts")
	a.expose("POST /api/contacts/google", "import_gmail_contacts")
	route(a, "POST /api/contacts/file", "Import a CSV or vCard file, or LinkedIn's zip", only(access.Human, "import_contacts"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[contact.Report], error) {
			file, err := a.uploaded(ctx, "file")
			if err != nil {
				return nil, err
			}
			return ok(a.Contacts.ImportFile(ctx, who, file.content))
		}, takesFile("file"))

	route(a, "GET /api/google", "List what you let Parley read at Google", only(access.Human, "read_google"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[googleState], error) {
			grants, err := a.Grants.List(ctx, who)
			return ok(googleState{a.Grants.Available(), grants}, err)
		})
	route(a, "DELETE /api/google", "Disconnect Google", only(access.Human, "disconnect_google"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[googleLeft], error) {
			lingers, err := a.Grants.Disconnect(ctx, who)
			return ok(googleLeft{!lingers}, err)
		})
}
