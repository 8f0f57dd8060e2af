package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/mail"
	"net/url"
	"strconv"
	"strings"

	gomail "github.com/wneessen/go-mail"
	gosmtp "github.com/wneessen/go-mail/smtp"

	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/core/loopback"
	"parley/internal/people/outbox"
)

type smtp struct {
	from           *mail.Address
	host           string
	port           int
	user, password string
	// With neither of these, the server must offer STARTTLS.
	implicit, plain bool
	tls             *tls.Config
}

func newSMTP(config Config, from *mail.Address) (Sender, error) {
	// The refusal does not repeat the URL, which may hold a password.
	errURL := fault.New(fault.Invalid, "--smtp-url must be like smtp://USER@HOST:587 (STARTTLS), smtps://USER@HOST:465 (TLS) or smtp://HOST:25?tls=off")
	u, err := url.Parse(config.SMTPURL)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" {
		return nil, errURL
	}
	inURL, _ := u.User.Password()
	s := &smtp{
		from: from, host: u.Hostname(), user: u.User.Username(), password: cmp.Or(config.SMTPPassword, inURL),
		tls: &tls.Config{ServerName: u.Hostname(), RootCAs: config.Roots, MinVersion: tls.VersionTLS12},
	}
	switch u.Scheme + "?" + u.RawQuery {
	case "smtp?":
		s.port = 587
	case "smtps?":
		s.port, s.implicit = 465, true
	case "smtp?tls=off":
		s.port, s.plain = 25, true
	default:
		return nil, errURL
	}
	if u.Port() != "" {
		if s.port, err = strconv.Atoi(u.Port()); err != nil || s.port < 1 || s.port > 65535 {
			return nil, errURL
		}
	}
	if (s.user == "") != (s.password == "") {
		return nil, fault.New(fault.Invalid, "give a user in --smtp-url and --smtp-password together, or neither")
	}
	return s, nil
}

func (*smtp) Repeatable() bool { return false }

// session runs use on a new connection, which is cut when ctx ends.
func (s *smtp) session(ctx context.Context, use func(*gomail.Client, *gosmtp.Client) error) error {
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	options := []gomail.Option{
		gomail.WithPort(s.port), gomail.WithTLSConfig(s.tls), gomail.WithoutNoop(),
		gomail.WithHELO(domainOf(s.from)),
		gomail.WithDialContextFunc(func(dialing context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, network, address)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() }) // QUIT may have closed it
			if s.implicit {
				return tls.Client(conn, s.tls), nil
			}
			return conn, nil
		}),
	}
	if s.implicit || s.plain {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS)) // of STARTTLS
	}
	if s.user != "" { // go-mail sends neither of these unencrypted, except to this machine
		options = append(options, gomail.WithUsername(s.user), gomail.WithPassword(s.password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
	}
	client, err := gomail.NewClient(s.host, options...)
	if err != nil {
		return err
	}
	conn, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return err
	}
	defer client.CloseWithSMTPClient(conn) //nolint:errcheck // the server has the mail by then, or has refused it
	return use(client, conn)
}

func (s *smtp) Send(ctx context.Context, message outbox.Message) error {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(s.from)
	m.ToMailAddress(&mail.Address{Address: message.To})
	m.Subject(message.Subject)
	m.SetMessageIDWithValue(message.ID + "@" + domainOf(s.from))
	for name, value := range message.Headers {
		m.SetGenHeaderPreformatted(gomail.Header(name), value) // some readers miss a folded List-Unsubscribe
	}
	m.SetBodyString(gomail.TypeTextPlain, message.Text)
	m.AddAlternativeString(gomail.TypeTextHTML, message.HTML)

	err := s.session(ctx, func(client *gomail.Client, conn *gosmtp.Client) error { return client.SendWithSMTPClient(conn, m) })
	switch refusal, refused := errors.AsType[*gomail.SendError](err); {
	case m.IsDelivered():
		return nil
	case refused && refusal.ErrorCode() >= 500:
		return &outbox.Trouble{Cause: err, State: outbox.Failed}
	case refused && refusal.ErrorCode() == 0 && refusal.Reason == gomail.ErrSMTPDataClose: // it has all of the mail, and did not answer
		return &outbox.Trouble{Cause: err, State: outbox.Unknown}
	}
	return err
}

func (s *smtp) Check(ctx context.Context, report checkup.Report) {
	err := s.session(ctx, func(_ *gomail.Client, conn *gosmtp.Client) error { return conn.Mail("<" + s.from.Address + ">") })
	switch {
	case err != nil:
		report.Fail(topic, "The SMTP server at %s, port %d, does not work: %v. Check --smtp-url, --smtp-password and --mail-from.", s.host, s.port, err)
	case s.plain && !loopback.Is(s.host):
		report.Warn(topic, "%s takes mail, but unencrypted, and mails hold keys. Leave out tls=off unless the network between is yours.", s.host)
	default:
		report.OK(topic, "%s takes mail from %s. Send a test from /admin/mail.", s.host, s.from.Address)
	}
}
