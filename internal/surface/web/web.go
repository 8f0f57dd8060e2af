// Package web is the web app. Each package below it holds the pages of one area;
// site carries their requests, and ui gives them their look.
package web

import (
	"parley/internal/app"
	"parley/internal/surface/web/admin"
	"parley/internal/surface/web/agents"
	"parley/internal/surface/web/audit"
	"parley/internal/surface/web/bureaus"
	"parley/internal/surface/web/calendars"
	"parley/internal/surface/web/channels"
	"parley/internal/surface/web/chat"
	"parley/internal/surface/web/cliauth"
	"parley/internal/surface/web/connections"
	"parley/internal/surface/web/contacts"
	"parley/internal/surface/web/curating"
	"parley/internal/surface/web/documents"
	"parley/internal/surface/web/enrichment"
	"parley/internal/surface/web/entrance"
	"parley/internal/surface/web/inbox"
	"parley/internal/surface/web/intents"
	"parley/internal/surface/web/introducing"
	"parley/internal/surface/web/introductions"
	"parley/internal/surface/web/links"
	"parley/internal/surface/web/mail"
	"parley/internal/surface/web/memory"
	"parley/internal/surface/web/messages"
	"parley/internal/surface/web/negotiator"
	"parley/internal/surface/web/networks"
	"parley/internal/surface/web/organiser"
	"parley/internal/surface/web/radar"
	"parley/internal/surface/web/rooms"
	"parley/internal/surface/web/safety"
	"parley/internal/surface/web/settings"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/tasks"
	"parley/internal/surface/web/workshop"
)

// New returns the web app of a running Parley, with any further pages.
func New(parley *app.App, further ...func(*site.Site)) *site.Site {
	s := site.New(parley)
	entrance.Mount(s)
	cliauth.Mount(s)
	links.Mount(s)
	chat.Mount(s)
	intents.Mount(s)
	introductions.Mount(s)
	messages.Mount(s)
	safety.Mount(s)
	inbox.Mount(s)
	rooms.Mount(s)
	documents.Mount(s)
	bureaus.Mount(s)
	tasks.Mount(s)
	workshop.Mount(s)
	organiser.Mount(s)
	networks.Mount(s)
	agents.Mount(s)
	settings.Mount(s)
	channels.Mount(s)
	connections.Mount(s)
	memory.Mount(s)
	audit.Mount(s)
	negotiator.Mount(s)
	enrichment.Mount(s)
	introducing.Mount(s)
	curating.Mount(s)
	radar.Mount(s)
	contacts.Mount(s)
	calendars.Mount(s)
	mail.Mount(s)
	admin.Mount(s)
	for _, mount := range further {
		mount(s)
	}
	return s
}
