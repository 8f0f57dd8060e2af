// Package mail hands the outbox's messages to an SMTP server, or to Resend.
package mail

import (
	"context"
	"crypto/x509"
	"net/mail"
	"strings"

	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/people/outbox"
)

// Config names one of the two services. The zero Config sends no mail.
type Config struct {
	// From is an address, with or without a name.
	From string
	// SMTPURL is smtp://USER@HOST:PORT for STARTTLS, smtps:// for TLS from the start, or smtp://HOST:PORT?tls=off.
	SMTPURL, SMTPPassword string
	// Roots, if set, takes the place of the system's certificates.
	Roots                *x509.CertPool
	ResendKey, ResendURL string
}

// String keeps the secrets out of anything printed.
func (Config) String() string { return "[redacted]" }

// Sender is an outbox.Sender that can be checked.
type Sender interface {
	outbox.Sender
	// Check tries the settings, and sends nothing.
	Check(ctx context.Context, report checkup.Report)
}

const topic = "mail"

// New returns the sender that a Config names, or nil. It calls nobody.
func New(config Config) (Sender, error) {
	switch {
	case config.SMTPURL != "" && config.ResendKey != "":
		return nil, fault.New(fault.Invalid, "give --smtp-url or --resend-key, not both")
	case config.SMTPURL == "" && config.SMTPPassword != "":
		return nil, fault.New(fault.Invalid, "--smtp-password needs --smtp-url")
	case config.SMTPURL == "" && config.ResendKey == "" && config.From != "":
		return nil, fault.New(fault.Invalid, "--mail-from needs --smtp-url or --resend-key")
	case config.SMTPURL == "" && config.ResendKey == "":
		return nil, nil
	}
	from, err := mail.ParseAddress(config.From)
	if err != nil {
		return nil, fault.New(fault.Invalid, "--mail-from must be the address that mail comes from, such as 'Parley <parley@example.org>'")
	}
	if config.SMTPURL != "" {
		return newSMTP(config, from)
	}
	return newResend(config, from)
}

func domainOf(from *mail.Address) string {
	return from.Address[strings.LastIndexByte(from.Address, '@')+1:]
}
