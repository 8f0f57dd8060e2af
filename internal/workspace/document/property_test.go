package document_test

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

// Each case builds a tree in a real database, so by default there are few.
func init() { _ = flag.Set("rapid.checks", "12") }

// caller is an onlooker as Parley knows them. Staff have no client.
type caller struct {
	onlooker
	actor  access.Actor
	client *apitest.Client
}

// trial is one random world, made through the services.
type trial struct {
	team
	world
	t       *rapid.T
	callers []caller
	sheets  []sheet
}

func TestEveryWayToADocumentAgreesWithTheRules(t *testing.T) {
	eachTeam(t, func(t *testing.T, c team) {
		var callers []caller
		cleo, root := c.User("Cleo"), c.Admin("Root")
		c.open(M{"title": "Where all meet", "private": true}, c.ben, c.eve, cleo, root)
		for _, u := range []*apitest.User{c.ben, c.eve, cleo, root} {
			callers = append(callers, caller{onlooker{id: u.ID, person: u.ID, admin: u == root}, access.Person(u.ID), u.Browser})
		}
		for _, spec := range []apitest.AgentSpec{{}, {Actions: access.Intents}, {Autonomy: access.FullAutoSandbox}} {
			client := c.ben.NewAgent(spec)
			actor, err := c.Gate.Agent(t.Context(), client.AgentID)
			if err != nil {
				t.Fatal(err)
			}
			callers = append(callers, caller{onlooker{id: actor.ID, person: c.ben.ID, guest: spec != apitest.AgentSpec{}, sandboxed: spec.Autonomy != 0}, actor, client})
		}
		rapid.Check(t, func(t *rapid.T) {
			r := &trial{team: c, t: t, callers: slices.Clone(callers)}
			defer r.clear()
			r.buildRooms()
			for range rapid.IntRange(3, 7).Draw(t, "documents") {
				r.buildDocument()
			}
			r.makeExceptions()
			for _, who := range r.callers {
				r.compare(who)
			}
		})
	})
}

func (r *trial) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

// allowed runs a change that the random world may have no place for, and reports whether it was made.
func (r *trial) allowed(change func(*store.Tx) error) bool {
	err := r.DB().Write(r.T.Context(), change)
	if !fault.Is(err, fault.Forbidden) && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Invalid) {
		r.must(err)
	}
	return err == nil
}

// chance is even: rapid's own draws favour their bounds.
func (r *trial) chance(label string, oneIn int) bool {
	return rapid.Uint32().Draw(r.t, label)*2654435761>>16%uint32(oneIn) == 0
}

func (r *trial) buildRooms() {
	ctx, ada, seated := r.T.Context(), access.Person(r.ada.ID), false
	for i := range rapid.IntRange(2, 4).Draw(r.t, "rooms") {
		p := &place{private: r.chance("private", 4), sandbox: r.chance("sandbox", 4), exceptions: map[string]bool{}}
		draft := room.Draft{Title: "Room", Private: p.private, Sandbox: p.sandbox}
		if i > 0 && !r.chance("stands alone", 5) {
			p.parent = rapid.SampledFrom(r.places).Draw(r.t, "parent")
			draft.ParentID = p.parent.id
		}
		r.must(r.DB().Write(ctx, func(tx *store.Tx) error {
			made, err := r.Rooms.Create(ctx, tx, ada, draft)
			r.must(err)
			link, err := r.Rooms.NewLink(ctx, tx, ada, made.ID)
			p.id = made.ID
			for _, who := range r.callers {
				switch {
				case who.serves != nil || who.sandboxed && (seated || p.pen() == nil) || !r.chance("member", 2):
					continue
				case who.id == who.person:
					_, err := r.Rooms.Join(ctx, tx, who.actor, room.Entry{Code: link.Code})
					r.must(err)
				case slices.Contains(p.members, who.person):
					r.must(r.Rooms.Bring(ctx, tx, access.Person(who.person), p.id, who.id))
					seated = seated || who.sandboxed
				default:
					continue
				}
				p.members = append(p.members, who.id)
			}
			return err
		}))
		r.places = append(r.places, p)
		r.callers = append(r.callers, caller{onlooker: onlooker{serves: p}, actor: access.Staff("editor", p.id)})
	}
}

func (r *trial) buildDocument() {
	ctx, maker := r.T.Context(), rapid.SampledFrom(r.callers).Draw(r.t, "maker")
	s := sheet{home: maker.serves, ownerID: maker.person, visibility: rapid.SampledFrom([]document.Visibility{"bureau", "internal", "project", "public"}).Draw(r.t, "visibility")}
	draft := document.Draft{Title: "Paper", Markdown: "needle", Visibility: s.visibility}
	if s.home != nil {
		s.ownerID = s.home.id
	} else if !r.chance("in no room", 5) {
		s.home = rapid.SampledFrom(r.places).Draw(r.t, "home")
	}
	if s.home != nil {
		if draft.RoomID, s.bound = s.home.id, r.chance("bound", 3); s.bound {
			draft.Binding = document.Working
		}
	}
	maker.actor.Approved = true
	if !r.allowed(func(tx *store.Tx) error {
		made, err := r.Documents.Create(ctx, tx, maker.actor, draft)
		s.id = made.DocumentID
		return err
	}) {
		return
	}
	if maker.guest {
		s.named = []string{maker.id}
	}
	manager := access.Person(maker.person)
	if maker.serves != nil {
		manager = access.Person(r.ada.ID)
	}
	for _, other := range r.callers {
		id, sharing := other.id, document.Sharing{DocumentID: s.id}
		if other.serves != nil {
			id = other.serves.id
		}
		if other.id == maker.id || !r.chance("listed", 4) {
			continue
		}
		list := &s.named
		switch {
		case other.serves == nil && r.chance("restricted", 2):
			sharing.Restrictions, list = []string{id}, &s.restricted
		case r.chance("writer", 2):
			sharing.Writers = []string{id}
		default:
			sharing.Readers = []string{id}
		}
		if r.allowed(func(tx *store.Tx) error { return r.Documents.Share(ctx, tx, manager, sharing) }) {
			*list = append(*list, id)
		}
	}
	r.sheets = append(r.sheets, s)
}

func (r *trial) makeExceptions() {
	r.must(r.DB().Write(r.T.Context(), func(tx *store.Tx) error {
		for _, p := range r.places {
			for _, who := range r.callers {
				if who.serves == nil && r.chance("exception", 8) {
					p.exceptions[who.id] = r.chance("allowed", 2)
					r.must(acl.Put(r.T.Context(), tx, acl.Rule{Subject: who.id, Object: acl.Object("room:" + p.id), Operation: acl.Read, Allow: p.exceptions[who.id]}))
				}
			}
		}
		return nil
	}))
}

func (r *trial) compare(who caller) {
	ctx := r.T.Context()
	page, err := r.Documents.List(ctx, who.actor, document.Filter{})
	r.must(err)
	hits, err := r.Documents.Search(ctx, who.actor, document.Query{Text: "needle"})
	r.must(err)
	found := func(err error) bool {
		if !fault.Is(err, fault.NotFound) {
			r.must(err)
		}
		return err == nil
	}
	for _, s := range r.sheets {
		_, unread := r.Documents.Read(ctx, who.actor, s.id, 0)
		_, unexported := r.Documents.Export(ctx, who.actor, s.id, "", 0)
		ways := map[string]bool{
			"get": found(unread), "export": found(unexported),
			"list":   slices.ContainsFunc(page.Documents, func(d document.Summary) bool { return d.ID == s.id && d.Visibility == s.visibility }),
			"search": slices.ContainsFunc(hits, func(hit document.Hit) bool { return hit.DocumentID == s.id }),
		}
		if who.client != nil {
			stream := who.client.Open("GET", fmt.Sprintf("/api/documents/%s/stream", s.id), nil)
			r.must(stream.Body.Close())
			ways["stream"] = stream.StatusCode == http.StatusOK
		}
		for way, got := range ways {
			if want := r.reads(who.onlooker, s); got != want {
				r.t.Fatalf("%s gives %t to %+v, on %+v in %+v", way, got, who.onlooker, s, s.home)
			}
		}
	}
}

func (r *trial) clear() {
	r.must(r.DB().Write(r.T.Context(), func(tx *store.Tx) error {
		for _, s := range r.sheets {
			r.must(r.Documents.Delete(r.T.Context(), tx, access.System, s.id))
		}
		for _, p := range slices.Backward(r.places) {
			r.must(r.Rooms.Delete(r.T.Context(), tx, access.System, p.id))
		}
		return nil
	}))
}
