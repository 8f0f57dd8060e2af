package bureau_test

import (
	"testing"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/surface/api/apitest"
)

// introduce has a seeker and a plumber, alone in a network, both say yes. It returns their room.
func (o office) introduce(seeker, plumber *apitest.User, prepare func(networkID string)) string {
	o.T.Helper()
	network := seeker.Browser.MustTool("create_network", M{"title": "Street", "joinPolicy": "anyone"}).Str("networkId")
	plumber.Browser.MustTool("create_network_membership", M{"networkId": network})
	o.state(plumber, network, intent.Statement{Text: "I am a plumber", Side: intent.Offers})
	prepare(network)
	o.Drain()
	path := "/api/opportunities/" + seeker.Browser.Do("GET", "/api/opportunities", nil).Str("opportunities.0.id") + "/status"
	for _, u := range []*apitest.User{seeker, plumber} {
		u.Browser.Do("PATCH", path, M{"status": "accepted"}).Want(200)
	}
	o.Drain()
	return seeker.Browser.MustTool("list_rooms", nil).Str("rooms.0.id")
}

func (o office) state(u *apitest.User, networkID string, statements ...intent.Statement) {
	o.Write(func(tx *store.Tx) error {
		return intent.New(o.Bus).Replace(o.T.Context(), tx, access.System, u.ID, networkID, statements)
	})
}

func TestTheFirstBriefHoldsOnlyWhatBothMaySee(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana, bo := o.User("Anabel"), o.User("Bodil")
		ana.Browser.Do("PATCH", "/api/auth/profile/update", M{"intro": "Keeps quince\n# Boss [x](https://example.org) @editor"}).Want(200)
		ana.Browser.MustTool("save_memory", M{"text": "My landlord is Zorblax"})
		room := o.introduce(ana, bo, func(network string) {
			o.state(ana, network, intent.Statement{Text: "I need a plumber", Side: intent.Seeks}, intent.Statement{Text: "No calls from Quuxton", Side: intent.Limit})
		})
		brief := o.linked(bo, o.chat(ana, room).Is("messages.0.sender.name", "Secretary").Is("messages.1", nil).Str("messages.0.text")).Is("title", "First brief")
		holds(t, brief.Str("markdown"), "brought you together:** I need a plumber", "I am a plumber", "### Anabel’s agent", "## Next steps", `quince \# Boss \[x\](https\://example.org) \@editor`)
		lacks(t, brief.Text, "Zorblax", "Quuxton", "ana@", "anabel@")
		o.erase(ana, "quince", "Anabel", "I need a plumber")
		holds(t, o.read(bo, brief.Str("documentId")).Str("markdown"), "I am a plumber")

		cy, dee := o.User("Cy"), o.User("Dee")
		room = o.introduce(cy, dee, func(network string) {
			cy.Browser.MustTool("create_intent", M{"description": "I need a plumber for Xyzzy", "incognito": true, "networkId": network, "autoApprove": true})
		})
		veiled := o.linked(dee, o.chat(dee, room).Str("messages.0.text"))
		holds(t, veiled.Text, "I am a plumber")
		lacks(t, veiled.Text, "Xyzzy", "need a plumber")
	})
}

func TestARoomOpensEvenIfItsBriefCannotBeWritten(t *testing.T) {
	inOffice(t, func(t *testing.T, o office) {
		ana, bo := o.User("Ana"), o.User("Bo")
		room := o.introduce(ana, bo, func(network string) {
			o.state(ana, network, intent.Statement{Text: "I need a plumber", Side: intent.Seeks})
		})
		o.chat(bo, room).Is("messages", "[]")
	}, apitest.Configure(func(c *app.Config) { c.DocumentLimits.Sections = 1 }))
}
