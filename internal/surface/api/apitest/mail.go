package apitest

import (
	"cmp"

	"parley/internal/adapter/mail/mailtest"
)

// Mail gives the server an SMTP server, as its Post. A network's introductions
// are mailed only once its owner has sent PUT /api/networks/{id}/mail {"introductions": true}.
func Mail(s *Server) {
	s.Post = mailtest.NewSMTP(s.T, mailtest.StartTLS)
	s.config.Mail.Config = s.Post.Config
	s.config.Connection.SecretKey = cmp.Or(s.config.Connection.SecretKey, "a key for tests, and for nothing else")
}
