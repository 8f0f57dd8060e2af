package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

func each(t *testing.T, test func(*testing.T, *apitest.Server)) {
	t.Parallel()
	apitest.Each(t, test, apitest.NoEncoder)
}

func open(u *apitest.User, draft M) string {
	return u.Browser.MustTool("create_room", draft).Str("roomId")
}

func admit(host *apitest.User, id string, guests ...*apitest.User) {
	code := host.Browser.MustTool("create_room_link", M{"roomId": id}).Str("code")
	for _, guest := range guests {
		guest.Browser.MustTool("join_room", M{"code": code})
	}
}

func block(s *apitest.Server, blocker, other *apitest.User) {
	network := M{"networkId": blocker.Browser.MustTool("create_network", M{"title": "Town"}).Str("networkId"), "userId": other.ID}
	blocker.Browser.MustTool("create_network_membership", network)
	other.Browser.MustTool("create_network_membership", network)
	if err := s.Safety.Block(s.T.Context(), access.Person(blocker.ID), other.ID); err != nil {
		s.T.Fatal(err)
	}
}

// column joins one field of each item of a list, with "-" where it has none.
func column(reply *apitest.Reply, list, field string) string {
	var values []string
	for i := range reply.Len(list) {
		if value := reply.Get(fmt.Sprint(list, ".", i, ".", field)); value != nil {
			values = append(values, fmt.Sprint(value))
		} else {
			values = append(values, "-")
		}
	}
	return strings.Join(values, " | ")
}

func want(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func lacks(t *testing.T, reply *apitest.Reply, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(reply.Text, secret) {
			t.Errorf("%q shows in %s", secret, reply.Text)
		}
	}
}

func tamper(s *apitest.Server, statement string) {
	s.Write(func(tx *store.Tx) error {
		_, err := tx.ExecContext(s.T.Context(), statement)
		return err
	})
}

func verify(s *apitest.Server) (tally bus.Tally, harms string) {
	s.T.Helper()
	tally, err := s.Bus.Verify(s.T.Context(), bus.Check{}, func(found bus.Finding) { harms += string(found.Harm) + " " })
	if err != nil {
		s.T.Fatal(err)
	}
	return tally, strings.TrimSpace(harms)
}
