package profile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile/internal/query"
)

// Who or what decided something.
const (
	ByHand  = "hand"
	ByLocal = "local"
	ByModel = "model"
	// BySetting means that the membership decided, and byNobody that its prompt has yet to be applied.
	BySetting = "setting"
	byNobody  = "pending"
)

// Placement says whether a premise is shared in one of its person's networks.
type Placement struct {
	NetworkID string  `json:"networkId"`
	Shared    bool    `json:"shared"`
	DecidedBy string  `json:"decidedBy" enum:"hand,setting,local,model,pending" doc:"setting is autoAssign; local and model scored it against the member's prompt"`
	Score     float64 `json:"relevancyScore"`

	premiseID, userID, text, prompt string
	active                          bool
}

// Pending reports whether the premise waits to be scored against the member's prompt. Until then it is not shared.
func (p Placement) Pending() bool { return p.DecidedBy == byNobody }

// placements returns where the people's live premises stand in one network or, with none, in all of theirs.
func placements(ctx context.Context, from store.Querier, networkID string, userIDs ...string) ([]Placement, error) {
	rows, err := query.New(from).ListPlacements(ctx, query.ListPlacementsParams{Ids: store.List(userIDs), Network: networkID})
	if err != nil {
		return nil, fmt.Errorf("read premises: %w", err)
	}
	all := make([]Placement, len(rows))
	for i, row := range rows {
		p := Placement{NetworkID: row.NetworkID, premiseID: row.ID, userID: row.UserID, text: row.Text, prompt: row.Prompt, active: Status(row.Status) == Active}
		switch prompted := row.AutoAssign && row.Prompt != ""; {
		case row.Private:
			p.DecidedBy = ByHand
		case row.DecidedBy.String == ByHand, prompted && row.ScoredAgainst.String == row.Prompt:
			p.Shared, p.DecidedBy, p.Score = row.Shared.Bool, row.DecidedBy.String, row.Score.Float64
		case prompted:
			p.DecidedBy = byNobody
		case row.AutoAssign:
			p.Shared, p.DecidedBy, p.Score = true, BySetting, 1
		default:
			p.DecidedBy = BySetting
		}
		all[i] = p
	}
	return all, nil
}

// SharedIn returns the text of the active premises that each person shares in a network, in the order
// stated. It checks no permission: it is for services, which do.
func SharedIn(ctx context.Context, from store.Querier, networkID string, userIDs []string) (map[string][]string, error) {
	all, err := placements(ctx, from, networkID, userIDs...)
	shared := map[string][]string{}
	for _, p := range all {
		if p.Shared && p.active && p.NetworkID == networkID {
			shared[p.userID] = append(shared[p.userID], p.text)
		}
	}
	return shared, err
}

// Open returns the active premises that a person keeps from no network which they share in by default. A model
// whose words may go to any of those is shown only these. It checks no permission.
func Open(ctx context.Context, from store.Querier, userID string) (open []string, err error) {
	rows, rowsErr := query.New(from).ListPremises(ctx, userID)
	all, placementsErr := placements(ctx, from, "", userID)
	kept := map[string]bool{}
	for _, p := range all {
		kept[p.premiseID] = kept[p.premiseID] || !p.Shared && p.DecidedBy != BySetting
	}
	for _, row := range rows {
		if Status(row.Status) == Active && !row.Private && !kept[row.ID] {
			open = append(open, row.Text)
		}
	}
	return open, errors.Join(rowsErr, placementsErr)
}

// Withheld returns, by network, the premises that a person has ever stated and does not
// share there now, less those that their bio says. It checks no permission.
func Withheld(ctx context.Context, from store.Querier, userID string) (map[string][]string, error) {
	user, userErr := account.Details(ctx, from, userID)
	rows, rowsErr := query.New(from).ListPremises(ctx, userID)
	all, placementsErr := placements(ctx, from, "", userID)
	networks, networksErr := network.Of(ctx, from, userID)
	shared, withheld := byNetwork(all), map[string][]string{}
	for _, id := range networks {
		said := user.Bio + "\n" + strings.Join(shared[id], "\n")
		for _, row := range rows {
			if !strings.Contains(said, strings.TrimSuffix(row.Text, ".")) {
				withheld[id] = append(withheld[id], row.Text)
			}
		}
	}
	return withheld, errors.Join(userErr, rowsErr, placementsErr, networksErr)
}
