package mail

import (
	"fmt"
	netmail "net/mail"
	"strings"
	"time"

	"parley/internal/core/fault"
	"parley/internal/discovery/notice"
	"parley/internal/people/invitation"
	"parley/internal/people/network"
	"parley/internal/surface/web/networks"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

func mountNetwork(s *site.Site) {
	const at = "/networks/{id}/mail"
	s.Handle("GET "+at, s.As("list_network_guests"), showNetwork)
	s.Handle("POST "+at, s.As("set_network_mail"), switchMail)
	s.Handle("POST "+at+"/list", s.As("invite_many_to_network"), inviteMany)
	s.Handle("POST "+at+"/invitations", s.As("mail_network_invitations"), mailAll)
	s.Handle("POST "+at+"/invitations/{user}", s.As("resend_network_invitation"), func(v *site.Visit) error {
		sent, err := s.Invitations.Resend(v, v.Who, invitation.Recipient{Target: target(v), UserID: v.Path("user")})
		return v.Back("An invitation is on its way to "+sent.Email+".", err)
	})
	s.Handle("POST "+at+"/master-key", site.Named("issue_master_key"), newMasterKey)
	s.Handle("POST "+at+"/master-key/revoke", site.Named("revoke_master_key"), func(v *site.Visit) error {
		return v.Back("The master key no longer works.", s.Invitations.RevokeMasterKey(v, v.Who, v.Path("id")))
	})
}

func target(v *site.Visit) network.Target { return network.Target{NetworkID: v.Path("id")} }

func pathOf(view network.View) string { return "/networks/" + view.ID + "/mail" }

// board is a network's page.
type board struct {
	invitation.Standing
	view      network.View
	paging    ui.Paging
	notices   notice.Setting
	masterKey *time.Time
}

func showNetwork(v *site.Visit) (err error) {
	b := board{paging: v.Paging("page", 10)}
	if b.view, err = v.Site.Networks.Organised(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	page := invitation.Page{Target: target(v), Offset: b.paging.Offset(), Limit: b.paging.Size}
	if b.Standing, err = v.Site.Invitations.Standing(v, v.Who, page); err != nil {
		return err
	}
	if b.notices, err = v.Site.Notices.Setting(v, v.Who, target(v)); err != nil {
		return err
	}
	if b.masterKey, err = v.Site.Invitations.MasterKeyMade(v, v.Who, b.view.ID); err != nil {
		return err
	}
	return v.Show("Mail · "+b.view.Title, networkPage(b))
}

func switchMail(v *site.Visit) error {
	said := "Introductions are no longer mailed."
	if v.On("on") {
		said = "Introductions are now mailed."
	}
	_, err := site.Invoke[notice.Setting](v, "set_network_mail", notice.Setting{Target: target(v), On: v.On("on")})
	return v.Back(said, err)
}

func mailAll(v *site.Visit) error {
	done, err := v.Site.Invitations.MailAll(v, v.Who, target(v))
	said := ui.Count(done.Mailed, "invitation is on its way.", "invitations are on their way.")
	if done.Left > 0 {
		said += fmt.Sprintf(" A daily limit holds back %d more. Send them tomorrow.", done.Left)
	}
	return v.Back(said, err)
}

// rowsOf reads lines of addresses, as a mail program lists them. What is no address stays as typed, to be reported.
func rowsOf(text string) (rows []invitation.Row) {
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\n,;")
		if addresses, err := netmail.ParseAddressList(strings.ReplaceAll(line, ";", ",")); err == nil {
			for _, address := range addresses {
				rows = append(rows, invitation.Row{Email: address.Address, Name: address.Name})
			}
		} else if line != "" {
			rows = append(rows, invitation.Row{Email: line})
		}
	}
	return rows
}

func inviteMany(v *site.Visit) error {
	view, err := v.Site.Networks.Organised(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	list := invitation.List{Target: target(v), Members: rowsOf(v.Raw("addresses")), Mail: v.On("mail")}
	if count := len(list.Members); count == 0 || count > invitation.MostAtOnce {
		return fault.New(fault.Invalid, "Give from 1 to %d addresses, not %d. For more, upload a roster.", invitation.MostAtOnce, count)
	}
	if err := site.Valid(list); err != nil {
		return err
	}
	done, err := v.Site.Invitations.InviteAll(v, v.Who, list)
	if err != nil {
		return err
	}
	links := map[string]string{}
	if !v.Site.Outbox.On() && v.Permits(networks.IssuingLinks) == nil {
		for _, row := range done.Rows {
			if row.UserID == "" {
				continue
			}
			if token, err := v.Site.Networks.SignInLink(v, v.Who, view.ID, row.UserID); err == nil {
				links[row.UserID] = networks.ClaimURL(v, token)
			} else if !fault.Is(err, fault.Conflict) && !fault.Is(err, fault.Forbidden) {
				return err
			}
		}
	}
	return v.ShowOnce("Invited · "+view.Title, pathOf(view), invitedPage(view, done, links))
}

func newMasterKey(v *site.Visit) error {
	view, err := v.Site.Networks.Organised(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	key, err := v.Site.Invitations.NewMasterKey(v, v.Who, view.ID)
	if err != nil {
		return err
	}
	example := fmt.Sprintf(`curl %s/api/networks/%s/signup -H "x-api-key: $MASTER_KEY" -d '{"email": "ana@example.org", "name": "Ana"}'`, v.Site.Origin, view.ID)
	return v.ShowOnce("Master key · "+view.Title, pathOf(view), masterKeyPage(view, key, example))
}
