package settings

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"parley/internal/core/access"
	"parley/internal/people/account"
	"parley/internal/people/credential"
	"parley/internal/people/profile"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

func mountAccount(s *site.Site) {
	s.Handle("GET /settings/account", site.Member, showAccount)
	s.Handle("POST /settings/timezone", s.As("update_profile"), func(v *site.Visit) error {
		return v.Back("Saved.", change(v, profile.Edit{Timezone: new(v.Text("timezone"))}))
	})
	s.Handle("POST /settings/password", site.Named("change_password"), func(v *site.Visit) error {
		return v.Back("Your password is changed, and your other browsers are signed out.", s.Accounts.ChangePassword(v, v.Who, v.Raw("current"), v.Raw("new")))
	})
	s.Handle("POST /settings/keys", site.Named("create_cli_key"), func(v *site.Visit) error {
		key, err := s.Accounts.NewCLIKey(v, v.Who)
		if err != nil {
			return err
		}
		return v.Show("Your command-line key", keyPage(key.Secret))
	})
	s.Handle("POST /settings/keys/{id}/revoke", site.Named("revoke_key"), func(v *site.Visit) error {
		return v.Back("It no longer has access.", s.Accounts.RevokeKey(v, v.Who, v.Path("id")))
	})
	s.Handle("GET /settings/data", site.Member, func(v *site.Visit) error { return v.Show("Your data", dataPage()) })
	s.Handle("GET /settings/export", site.Named("export_account"), export)
	s.Handle("POST /settings/delete", site.Named("delete_account"), deleteAccount)
}

func showAccount(v *site.Visit) error {
	keys, err := v.Site.Accounts.Keys(v, v.Who)
	if err != nil {
		return err
	}
	slices.Reverse(keys)
	of := func(kind access.Credential) []credential.Key {
		return slices.DeleteFunc(slices.Clone(keys), func(key credential.Key) bool { return key.Kind != kind })
	}
	return v.Show("Account", accountPage(v.Me, v.Who.CredentialID, of(access.Browser), of(access.CLI), v.Paging("browsers", 10), v.Paging("keys", 10)))
}

//go:embed zones.txt
var zoneList string

// zoneNames are those of the list that this build knows.
var zoneNames = sync.OnceValue(func() []string {
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(zoneList), "\n"), func(name string) bool {
		_, err := time.LoadLocation(name)
		return err != nil
	})
})

// Zones returns the time zones to choose from, with the present one among them.
func Zones(present string) (options []ui.Option) {
	names := zoneNames()
	if !slices.Contains(names, present) { // another name for one of them
		names = append([]string{present}, names...)
	}
	for _, name := range names {
		options = append(options, ui.Option{Value: name, Label: strings.ReplaceAll(name, "_", " ")})
	}
	return options
}

func export(v *site.Visit) error {
	all, err := v.Site.Accounts.Export(v, v.Who)
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return v.Download("parley-export.json", "application/json", content)
}

func deleteAccount(v *site.Visit) error {
	if err := v.Site.Accounts.Delete(v, v.Who, v.Raw("password")); err != nil {
		return err
	}
	v.SignIn(account.Session{})
	return v.Go("/login", "Your account is deleted.")
}
