package cli

import (
	"context"

	"github.com/spf13/pflag"

	"parley/internal/adapter/mail"
	"parley/internal/app"
	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/people/invitation"
)

func mailFlags(flags *pflag.FlagSet, config *app.Config) {
	flags.StringVar(&config.Mail.From, "mail-from", "", "send mail from `ADDRESS`, such as 'Parley <parley@example.org>'")
	flags.StringVar(&config.Mail.SMTPURL, "smtp-url", "", "send it through the server at `URL`: smtp://USER@HOST:587, or smtps://USER@HOST:465")
	flags.StringVar(&config.Mail.SMTPPassword, "smtp-password", "", "that user's `PASSWORD`, best given as PARLEY_SMTP_PASSWORD")
	flags.StringVar(&config.Mail.ResendKey, "resend-key", "", "send it through Resend instead, with `KEY`, best given as PARLEY_RESEND_KEY")
	flags.StringVar(&config.Mail.ResendURL, "resend-url", mail.ResendURL, "Resend's `URL`")
	atLeast(flags, &config.Mail.InvitationsPerDay, "invitation-mails-per-day", 1, invitation.DefaultPerDay, "let each organiser who is no admin have `N` invitations mailed a day, and all of them five times that")
}

func tidyMail(config *app.Config) error {
	sender, err := mail.New(config.Mail.Config)
	switch {
	case sender == nil:
		return err
	case config.Store.URL != "" && config.Connection.SecretKey == "":
		return fault.New(fault.Invalid, "with PostgreSQL, mail needs --secret-key, which encrypts what waits to be sent; `openssl rand -hex 32` makes one")
	}
	return nil
}

func (s *serveRun) checkMail(ctx context.Context, report checkup.Report) {
	sender, _ := mail.New(s.config.Mail.Config) // tidyMail has seen to the error
	if sender == nil {
		return
	}
	sender.Check(ctx, report)
	if s.config.Origin == "" {
		report.Warn("mail", "Its links would lead to http://%s. Set --public-url to where people reach the server.", s.address)
	}
}
