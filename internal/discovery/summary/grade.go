package summary

import "parley/internal/discovery/roster"

// Count is how many pairs have a verdict, and how many of them were introduced.
type Count struct {
	Introduced int `json:"introduced"`
	Of         int `json:"of"`
}

func (c Count) with(introduced bool) Count {
	if c.Of++; introduced {
		c.Introduced++
	}
	return c
}

// Grade compares a network's introductions with somebody's verdicts.
type Grade struct {
	Introductions int `json:"introductions"`
	// Unlabelled introductions have no verdict, so they may be good or bad.
	Unlabelled  int              `json:"unlabelled"`
	Meet        Count            `json:"should_meet"`
	Traps       Count            `json:"traps"`
	TrapsByKind map[string]Count `json:"traps_by_kind"`
}

// Grade counts the labelled pairs that were introduced.
func (s *Summary) Grade(labels []roster.Pair) Grade {
	addresses, introduced := map[string]string{}, map[[2]string]bool{}
	for _, person := range s.People {
		addresses[person.ID] = person.Email
	}
	for _, pair := range s.Introductions {
		introduced[roster.PairOf(addresses[pair.Seeker], addresses[pair.Candidate])] = true
	}
	grade := Grade{Introductions: len(s.Introductions), TrapsByKind: map[string]Count{}}
	for _, label := range labels {
		if made := introduced[label.Emails]; label.Verdict == roster.Meet {
			grade.Meet = grade.Meet.with(made)
		} else {
			grade.Traps, grade.TrapsByKind[label.Verdict] = grade.Traps.with(made), grade.TrapsByKind[label.Verdict].with(made)
		}
	}
	grade.Unlabelled = grade.Introductions - grade.Meet.Introduced - grade.Traps.Introduced
	return grade
}
