package app

import (
	"context"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/throttle"
	"parley/internal/discovery/guide"
	"parley/internal/discovery/intent"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

// networks is the part of an App that holds communities and profiles.
type networks struct {
	Networks *network.Service
	Profiles *profile.Service
}

func (a *App) wireNetworks() {
	a.Networks = network.New(a.Bus)
	a.Networks.DB, a.Networks.Accounts, a.Networks.ClosedSignUp = a.db, a.Accounts, a.ClosedSignUp
	a.Networks.Guesses = throttle.New(a.db, "link codes", a.Limits.SignInsPerMinute)
	a.Profiles = &profile.Service{DB: a.db, Bus: a.Bus, Accounts: a.Accounts, Encoder: a.Encoder, Classify: a.classify}
	a.Gate.Add(a.Networks.Skills()...)
	a.Gate.Add(a.Profiles.Skills()...)
	a.Gate.Add(guide.Skill())
	a.sweeps.Add(a.Profiles.Sweep)

	a.Bus.Subscribe(a.Networks.OnAccountDeleting, account.Deleting)
	a.Bus.Subscribe(a.Networks.OnAddressChanging, account.AddressChanging)
	a.Bus.Subscribe(redraw(""), network.Joined, network.Left, network.Invited, network.InvitationEnded, network.Suspended, network.Reinstated)
	a.Accounts.Redeeming = a.Networks.Redeeming
	a.Accounts.Invited = a.Networks.EnterNewcomer
	a.Accounts.AddExport("networks", a.Networks.Export)
	a.Accounts.AddExport("premises", func(ctx context.Context, who access.Actor) (any, error) { return a.Profiles.Premises(ctx, who, true) })
	a.Accounts.AddExport("profileDrafts", func(ctx context.Context, who access.Actor) (any, error) { return a.Profiles.Runs(ctx, who) })
}

// classify reads each sentence as an answer to "What do you offer?". What still
// asks for something is a wish, and what only rules out is a denial.
func (a *App) classify(ctx context.Context, sentences []string) ([]profile.Kind, error) {
	answers := make([]intent.Answer, len(sentences))
	for i, sentence := range sentences {
		answers[i] = intent.Answer{Text: sentence, Asked: intent.Offers}
	}
	read, err := a.judge.Read(ctx, answers)
	kinds := make([]profile.Kind, len(read))
	for i, statements := range read {
		switch {
		case len(statements) == 0 || slices.ContainsFunc(statements, func(s intent.Statement) bool { return s.Side == intent.Offers }):
			kinds[i] = profile.Fact
		case statements[0].Side == intent.Limit:
			kinds[i] = profile.Denial
		default:
			kinds[i] = profile.Wish
		}
	}
	return kinds, err
}
