package intent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/people/network"
)

const (
	// leastRelevance is to a member's own prompt. A network's purpose counts in the
	// score and keeps nothing out: it seldom names what its members need.
	leastRelevance = 0.2
	// leastFit is to both prompts together, by a model.
	leastFit = 0.7
	// purposeWeight is the share of the network's prompt in a score, where there are both.
	purposeWeight = 0.6
)

// chosen is the fit of an intent that its person put in a network.
var chosen = Fit{Score: 1}

// placed is a statement, what a model found in it if one read it, and the networks that it is to be shared in.
type placed struct {
	Statement
	found    *Finding
	networks map[string]Fit
}

func (p placed) networkIDs() []string { return slices.Sorted(maps.Keys(p.networks)) }

// place sends statements to the network given or, with none, to those that they fit. It calls no model.
func (s *Service) place(ctx context.Context, userID, networkID string, statements []Statement, found []*Finding) ([]placed, error) {
	if networkID == "" {
		memberships, err := network.MembershipsOf(ctx, s.DB.Read(), userID)
		if err != nil {
			return nil, err
		}
		return s.fit(ctx, statements, found, memberships)
	}
	all := make([]placed, len(statements))
	for i, statement := range statements {
		all[i] = placed{statement, found[i], map[string]Fit{networkID: chosen}}
	}
	return all, nil
}

// fit goes by a model's scores where they are for the prompts as they stand, and otherwise by the local tier's.
func (s *Service) fit(ctx context.Context, statements []Statement, found []*Finding, memberships []network.Membership) (all []placed, err error) {
	var texts, prompts []string
	for _, statement := range statements {
		texts = append(texts, statement.Text)
	}
	memberships = slices.DeleteFunc(slices.Clone(memberships), func(m network.Membership) bool { return !m.AutoAssign })
	for _, m := range memberships {
		if prompted(m) && slices.ContainsFunc(found, func(f *Finding) bool { return !f.scored(m) }) {
			prompts = append(prompts, m.Prompt, m.MemberPrompt)
		}
	}
	var scores [][]float32
	if prompts = slices.DeleteFunc(prompts, func(prompt string) bool { return prompt == "" }); len(prompts) > 0 {
		if scores, err = s.Judge.Relevance(ctx, texts, prompts); err != nil {
			return nil, err
		}
	}
	for i, statement := range statements {
		relevance := func(prompt string) float64 {
			if prompt == "" {
				return 1
			}
			return float64(scores[i][slices.Index(prompts, prompt)])
		}
		all = append(all, placed{statement, found[i], map[string]Fit{}})
		for _, m := range memberships {
			var (
				fit  Fit
				fits bool
			)
			if found[i].scored(m) {
				fit = found[i].Fits[m.Network]
				fits = fit.Score >= leastFit
			} else {
				fit, fits = FitIn(m, relevance(m.Prompt), relevance(m.MemberPrompt)), relevance(m.MemberPrompt) >= leastRelevance
			}
			if fits || statement.Side == Limit { // a limit holds wherever its person may be matched
				all[i].networks[m.Network] = fit
			}
		}
	}
	return all, nil
}

func prompted(m network.Membership) bool { return m.Prompt != "" || m.MemberPrompt != "" }

func promptsOf(m network.Membership) string {
	sum := sha256.Sum256([]byte(m.Prompt + "\x00" + m.MemberPrompt))
	return hex.EncodeToString(sum[:8])
}

func (f *Finding) scored(m network.Membership) bool {
	return f != nil && f.Fits[m.Network].Prompts == promptsOf(m)
}

// FitIn weighs a statement's scores for those prompts that a membership has: the network's, and the member's own.
func FitIn(m network.Membership, purpose, own float64) Fit {
	score := 1.0
	switch {
	case m.Prompt != "" && m.MemberPrompt != "":
		score = purposeWeight*purpose + (1-purposeWeight)*own
	case m.Prompt != "":
		score = purpose
	case m.MemberPrompt != "":
		score = own
	}
	return Fit{Score: math.Round(100*max(0, score)) / 100, Prompts: promptsOf(m)}
}

// score has the model place statements in a network that it has not seen them with. A finding is nil where it could not.
func (s *Service) score(ctx context.Context, who access.Actor, statements []Statement, m network.Membership) ([]*Finding, error) {
	const atOnce = 25
	found := make([]*Finding, len(statements))
	for from := 0; s.Interpreter != nil && prompted(m) && from < len(statements); from += atOnce {
		fits, err := s.Interpreter.Place(ctx, who, statements[from:min(from+atOnce, len(statements))], m)
		if model.Failed(err) {
			break
		} else if err != nil {
			return nil, err
		}
		for i, fit := range fits {
			found[from+i] = &Finding{Fits: map[string]Fit{m.Network: fit}}
		}
	}
	return found, nil
}
