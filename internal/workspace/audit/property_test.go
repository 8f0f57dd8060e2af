package audit_test

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/workspace/audit"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

func init() {
	if err := flag.Set("rapid.checks", "40"); err != nil { // the command line can still ask for more
		panic(err)
	}
}

// world is a random tree of rooms and documents with random rules, and one chain with an event about each.
type world struct {
	objects []acl.Object
	rooms   []room.Room
	chainID string
}

func must(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func grow(t *rapid.T, s *apitest.Server, maker access.Actor, others []access.Actor) (w world) {
	ctx := t.Context()
	must(t, s.DB().Write(ctx, func(tx *store.Tx) error {
		subjects := []string{acl.Everyone}
		for _, other := range others {
			subjects = append(subjects, other.ID)
		}
		for range rapid.IntRange(1, 3).Draw(t, "rooms") {
			parent := rapid.SampledFrom(append([]room.Room{{}}, w.rooms...)).Draw(t, "parent")
			r, err := s.Rooms.Create(ctx, tx, maker, room.Draft{Title: store.NewID(), ParentID: parent.ID, Private: rapid.Bool().Draw(t, "private")})
			must(t, err)
			w.rooms, w.objects, subjects = append(w.rooms, r), append(w.objects, r.Object()), append(subjects, r.ID, r.ProjectGroup())
			for _, other := range others {
				if rapid.IntRange(0, 2).Draw(t, "joins") == 0 {
					must(t, acl.Join(ctx, tx, other.ID, r.ID, r.ID, r.ProjectGroup()))
				}
			}
		}
		made, err := s.Documents.Create(ctx, tx, maker, document.Draft{
			Title: store.NewID(), Markdown: "Text.", RoomID: rapid.SampledFrom(w.rooms).Draw(t, "home").ID,
			Visibility: rapid.SampledFrom([]document.Visibility{document.Internal, document.Bureau, document.Project, document.Public}).Draw(t, "visibility"),
		})
		must(t, err)
		w.objects = append(w.objects, document.Object(made.DocumentID))
		for range rapid.IntRange(0, 5).Draw(t, "rules") {
			must(t, acl.Put(ctx, tx, acl.Rule{
				Subject: rapid.SampledFrom(subjects).Draw(t, "subject"), Object: rapid.SampledFrom(w.objects).Draw(t, "object"),
				Operation: acl.Read, Allow: rapid.Bool().Draw(t, "allow"),
			}))
		}
		chained := bus.Chained(ctx)
		w.chainID = bus.CauseOf(chained).ChainID
		for _, object := range w.objects {
			_, err := s.Bus.Emit(chained, tx, access.System, "thing.touched", object.ID(), bus.Detail{bus.Object: string(object)})
			must(t, err)
		}
		return nil
	}))
	return w
}

func TestTheAuditAgreesWithTheAccessCheck(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		ana, bo := s.User("Ana"), s.User("Bo")
		guest, err := s.Agents.Actor(t.Context(), bo.NewAgent(apitest.AgentSpec{Actions: access.Networks}).AgentID)
		if err != nil {
			t.Fatal(err)
		}
		s.Rooms.Limits.PerPerson = 1 << 20
		maker, people := access.Person(ana.ID), []access.Actor{access.Person(bo.ID), access.Person(s.User("Cy").ID), access.Person(s.Admin("Root").ID)}
		rapid.Check(t, func(t *rapid.T) {
			w := grow(t, s, maker, []access.Actor{people[0], people[1], guest})
			defer func() { // so that nobody knows anybody from an earlier world
				must(t, s.DB().Write(t.Context(), func(tx *store.Tx) error {
					_, err := tx.ExecContext(t.Context(), `DELETE FROM access_groups`)
					return err
				}))
			}()
			reads := func(who access.Actor, object acl.Object) bool {
				allowed, err := acl.Allowed(t.Context(), s.DB().Read(), who, acl.Read, object)
				must(t, err)
				return allowed
			}
			asker := rapid.SampledFrom(append([]access.Actor{guest, access.AgentOf(bo.ID), access.Staff("audit", w.rooms[0].ID)}, people...)).Draw(t, "asker")
			readable := slices.DeleteFunc(slices.Clone(w.objects), func(object acl.Object) bool { return !reads(asker, object) })

			chain, err := s.Audit.Chain(t.Context(), asker, audit.Page{ChainID: w.chainID})
			var shown []acl.Object
			for _, event := range chain.Events {
				shown = append(shown, event.About.Object)
			}
			if !slices.Equal(shown, readable) || (len(readable) == 0) != fault.Is(err, fault.NotFound) {
				t.Fatalf("the chain shows %v, and the check allows %v: %v", shown, readable, err)
			}

			object := rapid.SampledFrom(w.objects).Draw(t, "asked")
			listed, err := s.Audit.WhoCan(t.Context(), asker, audit.Listing{Object: object})
			if !slices.Contains(readable, object) {
				if !fault.Is(err, fault.NotFound) {
					t.Fatalf("a hidden object gives %v", err)
				}
				return
			}
			must(t, err)
			encoded, err := json.Marshal([]any{listed, listed.Subjects})
			must(t, err)
			told := string(encoded)
			for _, who := range append([]access.Actor{maker}, people...) {
				named := slices.ContainsFunc(listed.Readers, func(e audit.Explanation) bool { return e.Subject.ID == who.ID })
				explained, err := s.Audit.Explain(t.Context(), asker, audit.Question{Object: object, SubjectID: who.ID})
				known, allowed := !fault.Is(err, fault.NotFound), reads(who, object)
				told += explained.Sentence
				if known && (err != nil || explained.Allowed != allowed) || named && !(known && allowed) {
					t.Fatalf("%s: allowed %t, named %t, explained %+v: %v", who.ID, allowed, named, explained, err)
				}
				if allowed && !named && !listed.Everyone && (known || !listed.Others) {
					t.Fatalf("%s may read it, and %+v does not say so", who.ID, listed)
				}
			}
			for _, r := range w.rooms {
				if !slices.Contains(readable, r.Object()) && (strings.Contains(told, r.Title) || strings.Contains(told, r.ID)) {
					t.Fatalf("a hidden room is named in %s", told)
				}
			}
		})
	})
}
