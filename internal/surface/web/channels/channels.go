// Package channels holds the settings in which people link Slack and iMessage.
package channels

import (
	"cmp"
	"errors"
	"strings"

	"parley/internal/assistant/channel"
	"parley/internal/surface/web/site"
)

const path = "/settings/channels"

// Mount adds the pages.
func Mount(s *site.Site) {
	s.Handle("GET "+path, site.Member, func(v *site.Visit) error { return show(v, "") })
	s.Handle("POST "+path+"/code", site.Named("create_link_code"), func(v *site.Visit) error {
		code, err := s.Channels.NewCode(v, v.Who)
		if err != nil {
			return err
		}
		return show(v, code)
	})
	s.Handle("POST "+path+"/{id}/notices", site.Named("set_channel_notices"), func(v *site.Visit) error {
		return v.Back("Notices will come there.", s.Channels.SetNotices(v, v.Who, v.Path("id"), true))
	})
	s.Handle("POST "+path+"/{id}/mute", site.Named("set_channel_notices"), func(v *site.Visit) error {
		return v.Back("You will hear there only when you write.", s.Channels.SetNotices(v, v.Who, v.Path("id"), false))
	})
	s.Handle("POST "+path+"/{id}/unlink", site.Named("unlink_channel"), func(v *site.Visit) error {
		return v.Back("Unlinked.", s.Channels.Unlink(v, v.Who, v.Path("id")))
	})
}

// view is the page. Only the reply that makes a code can show it.
type view struct {
	available []channel.Traits
	links     []channel.Link
	linkable  bool
	code      string
	waiting   bool
}

func show(v *site.Visit, code string) error {
	service := v.Site.Channels
	links, linksErr := service.Links(v, v.Who)
	waiting, codeErr := service.HasCode(v, v.Who)
	if err := errors.Join(linksErr, codeErr); err != nil {
		return err
	}
	return v.Show("Channels", page(view{service.Available(), links, service.Linkable(), code, waiting}))
}

func (v view) title(link channel.Link) string {
	title := ""
	for _, traits := range v.available {
		if traits.Name == link.Channel {
			title = traits.Title
		}
	}
	return cmp.Or(title, link.Channel)
}

func (v view) offered() string {
	var titles []string
	for _, traits := range v.available {
		titles = append(titles, traits.Title)
	}
	if len(titles) == 0 {
		return "Your organiser can tell you where to send the code."
	}
	return "This server has " + strings.Join(titles, " and ") + "."
}
