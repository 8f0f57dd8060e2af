package document_test

import (
	"fmt"
	"slices"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// team is a room of Ada's that Ben has joined, and Eve, who is in none.
type team struct {
	*apitest.Server
	ada, ben, eve *apitest.User
	room          string
}

func eachTeam(t *testing.T, test func(t *testing.T, c team), options ...apitest.Option) {
	t.Helper()
	t.Parallel()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		c := team{Server: s, ada: s.User("Ada"), ben: s.User("Ben"), eve: s.User("Eve")}
		c.room = c.open(M{"title": "Orchard"}, c.ben)
		test(t, c)
	}, append(options, apitest.NoEncoder)...)
}

// open makes a room of Ada's.
func (c team) open(draft M, members ...*apitest.User) string {
	id := c.ada.Browser.MustTool("create_room", draft).Str("roomId")
	for _, member := range members {
		member.Browser.MustTool("join_room", M{"code": c.ada.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")})
	}
	return id
}

// paper is a document, as one client reaches it.
type paper struct {
	*apitest.Client
	id string
}

func write(client *apitest.Client, draft M) paper {
	if draft["title"] == nil {
		draft["title"] = "Notes"
	}
	return paper{client, client.MustTool("create_document", draft).Str("documentId")}
}

func (p paper) as(client *apitest.Client) paper { return paper{client, p.id} }

func (p paper) try(tool string, arguments M) *apitest.Reply {
	arguments["documentId"] = p.id
	return p.Tool(tool, arguments)
}

func (p paper) must(tool string, arguments M) *apitest.Reply {
	arguments["documentId"] = p.id
	return p.MustTool(tool, arguments)
}

func (p paper) read() *apitest.Reply         { return p.must("read_document", M{}) }
func (p paper) edit(change M) *apitest.Reply { return p.must("edit_document", change) }
func (p paper) section(index int) string {
	return p.read().Str(fmt.Sprintf("sections.%d.sectionId", index))
}
func (p paper) missing() { p.try("read_document", M{}).Refused("no such document") }
func (p paper) proposals(all bool) *apitest.Reply {
	return p.must("list_document_proposals", M{"settled": all})
}

// column returns one field of each item of a list.
func column(reply *apitest.Reply, list, field string) (values []string) {
	for i := range reply.Len(list) {
		values = append(values, reply.Str(fmt.Sprintf("%s.%d.%s", list, i, field)))
	}
	return values
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// approve has an owner say yes to the call that a refusal says is waiting.
func approve(owner *apitest.User, refusal *apitest.Reply) *apitest.Reply {
	return owner.Browser.MustTool("approve", M{"approvalId": refusal.Refused("Only the owner").Str("approval.interactionId")})
}

// lineage returns the types of an event and of its ancestors in a chain.
func (c team) lineage(chainID, eventID string) (types []string) {
	events, err := c.Bus.Chain(c.T.Context(), access.System, chainID)
	if err != nil {
		c.T.Fatal(err)
	}
	for _, event := range slices.Backward(events) {
		if event.ID == eventID {
			types, eventID = append(types, string(event.Type)), event.ParentID
		}
	}
	return types
}

// verify checks the whole log, with every digest.
func (c team) verify() {
	c.T.Helper()
	if _, err := c.Bus.Verify(c.T.Context(), bus.Check{}, func(found bus.Finding) { c.T.Errorf("the log is broken: %+v", found) }); err != nil {
		c.T.Fatal(err)
	}
}

// count runs a query for one number.
func (c team) count(statement string, arguments ...any) (n int) {
	c.T.Helper()
	if err := c.DB().Read().QueryRowContext(c.T.Context(), statement, arguments...).Scan(&n); err != nil {
		c.T.Fatal(err)
	}
	return n
}
