package app

import (
	"cmp"

	"parley/internal/adapter/mail"
	"parley/internal/discovery/notice"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/invitation"
	"parley/internal/people/mailbox"
	"parley/internal/people/outbox"
)

// MailConfig says how mail leaves. With none, no mail is sent.
type MailConfig struct {
	mail.Config
	// InvitationsPerDay bounds those that one person has mailed. Zero means the default.
	InvitationsPerDay int
}

// mailing is the part of an App that writes to people's addresses.
type mailing struct {
	Outbox      *outbox.Service
	Mailbox     *mailbox.Service
	Invitations *invitation.Service
	Notices     *notice.Service
}

func (a *App) wireMail() error {
	sender, err := mail.New(a.Mail.Config)
	if err != nil {
		return err
	}
	mails := outbox.New(a.Jobs)
	mails.DB, mails.Accounts, mails.Vault, mails.Log, mails.Origin, mails.Sender = a.db, a.Accounts, a.Connections.Vault, a.Log, a.Origin, sender
	links := mailbox.New(mails, a.Jobs)
	links.DB, links.Accounts, links.Networks = a.db, a.Accounts, a.Networks
	invitations := invitation.New(mails)
	invitations.DB, invitations.Bus, invitations.Accounts, invitations.Agents, invitations.Networks = a.db, a.Bus, a.Accounts, a.Agents, a.Networks
	invitations.PerDay = cmp.Or(a.Mail.InvitationsPerDay, invitation.DefaultPerDay)
	notices := notice.New(mails)
	notices.DB, notices.Bus, notices.Opportunities = a.db, a.Bus, a.Opportunities
	a.mailing = mailing{mails, links, invitations, notices}

	a.Gate.Add(mails.Skills()...)
	a.Gate.Add(links.Skills()...)
	a.Gate.Add(invitations.Skills()...)
	a.Gate.Add(notices.Skills()...)
	a.Accounts.AddExport("mail", mails.Export)
	a.Accounts.AddExport("masterKeys", invitations.Export)
	a.Bus.Subscribe(mailbox.OnPasswordChanged, account.PasswordChanged)
	a.Bus.Subscribe(invitations.OnHolderChanging, account.WasClaimed, account.AddressChanging)
	a.Bus.Subscribe(invitation.OnTakenBack, account.TakenBack)
	a.Bus.Subscribe(a.Channels.OnTakenBack, account.TakenBack)
	a.Bus.Subscribe(a.Connections.OnTakenBack, account.TakenBack)
	a.sweeps.Add(mails.Sweep)
	if !mails.On() {
		return nil
	}
	a.Networks.Mail = invitations.Mail
	a.Bus.Subscribe(notices.OnMoved, opportunity.Agree.Event(), opportunity.Consent.Event(), opportunity.Accept.Event())
	a.sweeps.Add(notices.Sweep)
	return mails.Vault.Ready()
}
