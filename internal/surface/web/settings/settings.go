// Package settings holds people's profiles, and the pages on which they keep their own account.
package settings

import (
	"cmp"

	"parley/internal/people/account"
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Settings", Path: "/settings", Icon: "settings", Order: 80})
	s.Handle("GET /u/{id}", s.As("read_user_contexts"), showPerson)
	s.Handle("GET "+account.AvatarPrefix+"{name}", site.Member, serveAvatar)

	s.Handle("GET /settings", site.Member, showProfile)
	s.Handle("POST /settings/profile", s.As("update_profile"), saveProfile)
	s.Handle("POST /settings/avatar", s.As("update_profile"), uploadAvatar)
	s.Handle("POST /settings/avatar/remove", s.As("update_profile"), func(v *site.Visit) error {
		return v.Back("Your picture is removed.", change(v, profile.Edit{Avatar: new("")}))
	})
	s.Handle("POST /settings/links", s.As("update_profile"), addLink)
	s.Handle("POST /settings/links/remove", s.As("update_profile"), func(v *site.Visit) error {
		return v.Back("Removed.", s.Profiles.SetSocial(v, v.Who, account.Social{Label: v.Raw("label"), Value: v.Raw("value")}, false))
	})
	s.Handle("POST /settings/facts", s.As("create_premise"), addFact)
	s.Handle("POST /settings/facts/{id}/remove", s.As("retract_premise"), func(v *site.Visit) error {
		return v.Back("Removed.", v.Call("retract_premise", map[string]any{"premiseId": v.Path("id")}, nil))
	})
	mountAccount(s)
}

func showProfile(v *site.Visit) error {
	premises, err := v.Site.Profiles.Premises(v, v.Who, false)
	if err != nil {
		return err
	}
	return v.Show("Settings", profilePage(v.Me, premises, v.Paging("facts", 20)))
}

func change(v *site.Visit, edit profile.Edit) error {
	_, err := site.Invoke[account.User](v, "update_profile", edit)
	return err
}

func saveProfile(v *site.Visit) error {
	return v.Back("Saved.", change(v, profile.Edit{
		Name: new(v.Text("name")), Bio: new(v.Text("bio")), Location: new(v.Text("place")), Organisation: new(v.Text("organisation")),
	}))
}

func uploadAvatar(v *site.Visit) error {
	if err := v.Permits(site.Named("upload_avatar")); err != nil {
		return err
	}
	_, content, err := v.File("picture")
	if err != nil {
		return err
	}
	return v.Back("Your picture is saved.", v.Site.Profiles.SetAvatar(v, v.Who, content))
}

func serveAvatar(v *site.Visit) error {
	content, err := v.Site.Accounts.Avatar(v, v.Who, v.R.URL.Path)
	if err != nil {
		return err
	}
	v.W.Header().Set("Content-Type", "image/jpeg")
	v.W.Header().Set("Cache-Control", "private, max-age=604800, immutable") // a new picture has a new name
	v.W.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	_, _ = v.W.Write(content) // the client has gone
	return nil
}

func addLink(v *site.Visit) error {
	link := account.Social{Label: cmp.Or(v.Text("label"), "Link"), Value: v.Text("value")}
	if link.Value == "" {
		return errNoLink
	}
	if err := site.Valid(link); err != nil {
		return err
	}
	return v.Back("Added.", v.Site.Profiles.SetSocial(v, v.Who, link, true))
}

func addFact(v *site.Visit) error {
	fact := profile.NewPremise{Text: v.Text("text")}
	if err := site.Valid(fact); err != nil {
		return err
	}
	_, added, err := v.Site.Profiles.CreatePremise(v, v.Who, fact)
	if !added {
		return v.Back("Your profile says that already.", err)
	}
	return v.Back("Added.", err)
}
