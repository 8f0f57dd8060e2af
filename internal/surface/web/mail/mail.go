package mail

import "parley/internal/surface/web/site"

func Mount(s *site.Site) {}
