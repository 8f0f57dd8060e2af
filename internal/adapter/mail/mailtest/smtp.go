package mailtest

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"parley/internal/adapter/mail"
)

// Security is how a connection is encrypted.
type Security string

const (
	StartTLS Security = "STARTTLS"
	TLS      Security = "TLS"
	Plain    Security = "plain"
)

const user, password = "parley", "open sesame"

// SMTP is a server that takes mail from one user.
type SMTP struct {
	Inbox
	Config mail.Config

	next chan func(Mail, net.Conn) error
}

// NewSMTP runs a server until the test ends.
func NewSMTP(t *testing.T, security Security) *SMTP {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	lender := httptest.NewTLSServer(nil) // for its certificate
	lender.Close()
	s := &SMTP{Inbox: Inbox{t: t}, Config: mail.Config{From: From, SMTPPassword: password, Roots: x509.NewCertPool()}, next: make(chan func(Mail, net.Conn) error, 16)}
	s.Config.Roots.AddCert(lender.Certificate())

	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &session{server: s, conn: conn}, nil }))
	server.ErrorLog = log.New(io.Discard, "", 0)
	place, certified := user+"@"+listener.Addr().String(), &tls.Config{Certificates: lender.TLS.Certificates}
	switch security {
	case StartTLS:
		s.Config.SMTPURL, server.TLSConfig = "smtp://"+place, certified
	case TLS:
		s.Config.SMTPURL, listener = "smtps://"+place, tls.NewListener(listener, certified)
	case Plain:
		s.Config.SMTPURL, server.AllowInsecureAuth = "smtp://"+place+"?tls=off", true
	}
	go server.Serve(listener)                                     //nolint:errcheck // it ends with the listener
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() }) // Serve may not have begun
	return s
}

// Refuse answers the next mail with a code, and quotes its text as a spam filter might.
func (s *SMTP) Refuse(code int) {
	s.next <- func(m Mail, _ net.Conn) error {
		return &smtp.SMTPError{Code: code, Message: "not wanted: " + m.Key() + " " + m.Path("/")}
	}
}

// HangUp keeps the next mail, and drops the connection instead of saying so.
func (s *SMTP) HangUp() {
	s.next <- func(m Mail, conn net.Conn) error { s.add(m); return conn.Close() }
}

type session struct {
	server *SMTP
	conn   *smtp.Conn
	known  bool
	to     string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }
func (*session) Reset()                   {}
func (*session) Logout() error            { return nil }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, name, secret string) error {
		if s.known = name == user && secret == password; !s.known {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.known {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error { s.to = to; return nil }

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	m, err := parse(s.to, raw)
	if err != nil {
		s.server.t.Errorf("a mail cannot be read: %v\n%s", err, raw)
		return err
	}
	select {
	case answer := <-s.server.next:
		return answer(m, s.conn.Conn())
	default:
		s.server.add(m)
		return nil
	}
}
