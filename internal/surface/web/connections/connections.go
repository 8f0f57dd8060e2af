// Package connections holds the pages on which a person connects their accounts elsewhere.
package connections

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"parley/internal/assistant/connection"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const (
	root = connection.Path
	// modeField and a tool's digest name the field of its mode.
	modeField = "mode-"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	reaching := site.Named(skill.UseRemote.Name)
	s.Handle("GET "+root, site.Member, list)
	s.Handle("GET "+root+"/new", reaching, showNew)
	s.Handle("POST "+root, reaching, connect)
	s.Handle("GET "+connection.CallbackPath, reaching, finishSignIn)
	s.Handle("GET "+root+"/{id}", site.Member, show)
	s.Handle("POST "+root+"/{id}/reconnect", reaching, func(v *site.Visit) error {
		if err := s.Connections.Reconnect(v, v.Who, v.Path("id"), v.Text("token")); err != nil {
			return err
		}
		return arrive(v, v.Path("id"))
	})
	s.Handle("POST "+root+"/{id}/test", reaching, func(v *site.Visit) error {
		return v.Back("It works.", s.Connections.Test(v, v.Who, v.Path("id")))
	})
	s.Handle("POST "+root+"/{id}/tools", site.Member, choose)
	s.Handle("POST "+root+"/{id}/disconnect", site.Member, disconnect)
}

func pathOf(id string) string { return root + "/" + id }

func list(v *site.Visit) error {
	all, err := v.Site.Connections.List(v, v.Who)
	if err != nil {
		return err
	}
	presets := slices.DeleteFunc(slices.Clone(v.Site.Connections.Presets), func(p connection.Preset) bool {
		return slices.ContainsFunc(all, func(c connection.Connection) bool { return c.Name == p.Name })
	})
	return v.Show("Connections", listPage(all, presets))
}

// preset returns the one of that name, or the zero Preset.
func preset(v *site.Visit, name string) connection.Preset {
	for _, p := range v.Site.Connections.Presets {
		if p.Name == name {
			return p
		}
	}
	return connection.Preset{}
}

func showNew(v *site.Visit) error {
	return v.Show("Add a connection", newPage(preset(v, v.Query("preset"))))
}

func connect(v *site.Visit) error {
	name, address := v.Text("name"), v.Text("url")
	if p := preset(v, v.Text("preset")); p.URL != "" {
		name, address = p.Name, p.URL
	}
	id, err := v.Site.Connections.Connect(v, v.Who, name, address, v.Text("token"))
	if err != nil {
		return err
	}
	return arrive(v, id)
}

// arrive never redirects to a provider, which the policy's form-action forbids: the page links to it.
func arrive(v *site.Visit, id string) error {
	signIn, err := v.Site.Connections.SignInURL(v, v.Who, id)
	if err != nil {
		return err
	}
	if signIn != "" {
		return v.Go(pathOf(id), "")
	}
	return v.Go(pathOf(id), "Connected.")
}

func finishSignIn(v *site.Visit) error {
	id, err := v.Site.Connections.FinishSignIn(v, v.Who, connection.Answer{
		State: v.Query("state"), Code: v.Query("code"), Issuer: v.Query("iss"), Error: v.Query("error"),
	})
	if refusal, ok := errors.AsType[*fault.Error](err); ok && id != "" {
		return v.Go(pathOf(id), refusal.Message)
	} else if err != nil {
		return err
	}
	return v.Go(pathOf(id), "Connected.")
}

func show(v *site.Visit) error {
	c, err := v.Site.Connections.Get(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	signIn, err := v.Site.Connections.SignInURL(v, v.Who, c.ID)
	if err != nil {
		return err
	}
	p := preset(v, c.Name)
	if p.URL != c.Address {
		p = connection.Preset{}
	}
	return v.Show(c.Name, connectionPage(c, p, signIn, v.Paging("page", 25)))
}

func choose(v *site.Visit) error {
	modes := map[string]connection.Mode{}
	for field := range v.R.PostForm {
		if digest, ok := strings.CutPrefix(field, modeField); ok {
			modes[digest] = connection.Mode(v.Text(field))
		}
	}
	return v.Back("Saved.", v.Site.Connections.Choose(v, v.Who, v.Path("id"), modes))
}

func disconnect(v *site.Visit) error {
	lingers, err := v.Site.Connections.Disconnect(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	if lingers {
		return v.Go(root, "Disconnected, and the credential is erased here. Revoke it in that service's own settings too.")
	}
	return v.Go(root, "Disconnected.")
}

var modes = []ui.Option{
	{Value: string(connection.Allow), Label: "Allow"}, {Value: string(connection.Ask), Label: "Ask me first"}, {Value: string(connection.Off), Label: "Off"},
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Host
}

func tokenField(p connection.Preset) ui.Field {
	field := ui.Field{Name: "token", Label: "Token", Type: "password", Autocomplete: "off", Max: 8000, Hint: p.TokenHint, Required: p.URL != "" && !p.SignsIn()}
	if !field.Required {
		field.Label, field.Hint = "Token (optional)", strings.TrimSpace(p.TokenHint+" Leave it empty to sign in instead.")
	}
	return field
}

// title makes "Create issue" of create_issue.
func title(tool connection.Tool) string {
	return cmp.Or(ui.Capital(skill.Plain(strings.NewReplacer("_", " ", "-", " ").Replace(tool.Name))), tool.Skill)
}
