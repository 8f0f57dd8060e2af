// Package admin holds the pages of the server's admins. To anyone else they are missing.
package admin

import (
	"fmt"

	"parley/internal/core/acl"
	"parley/internal/surface/web/site"
)

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Link(site.Link{Label: "Admin", Path: "/admin", Icon: "queue", Order: 90, Shown: isAdmin})
	s.Handle("GET /admin", site.Member, adminsOnly(func(v *site.Visit) error { return v.Show("Admin", adminPage()) }))
	s.Handle("POST /admin/vouch", site.Named("vouch_for_address"), adminsOnly(vouch))
	s.Handle("POST /admin/release", site.Named("release_address"), adminsOnly(release))
	mountJobs(s)
	s.Handle("GET /admin/drift", site.Named("read_frame_drift"), adminsOnly(showDrift))
}

func isAdmin(v *site.Visit) (bool, error) { return acl.IsAdmin(v, v.Site.Gate.DB.Read(), v.Who) }

func adminsOnly(handle func(*site.Visit) error) func(*site.Visit) error {
	return func(v *site.Visit) error {
		if admin, err := isAdmin(v); err != nil {
			return err
		} else if !admin {
			return site.ErrNoPage
		}
		return handle(v)
	}
}

func vouch(v *site.Visit) error {
	holder, err := v.Site.Accounts.Vouch(v, v.Who, v.Text("email"))
	return v.Back(fmt.Sprintf("You have vouched that %s belongs to %s.", holder.Email, holder.Name), err)
}

// release ends on a page of its own, since the account's new address must be passed on.
func release(v *site.Visit) error {
	holder, err := v.Site.Accounts.Release(v, v.Who, v.Text("email"), v.Text("replacement"))
	if err != nil {
		return err
	}
	return v.Show("The address is free", releasedPage(v.Text("email"), holder))
}
