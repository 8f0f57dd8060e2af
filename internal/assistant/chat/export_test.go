package chat

import "golang.org/x/time/rate"

// SetRushed has every message, or none, count as part of a rush.
func (s *Service) SetRushed(rushed bool) {
	s.picker.calm = rate.NewLimiter(rate.Inf, 0)
	if rushed {
		s.picker.calm = rate.NewLimiter(0, 0)
	}
}
