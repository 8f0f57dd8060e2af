// Package channel lets people talk to their agent from a messaging service. A
// Channel speaks one service's protocol. The Service does all the rest: links,
// repeats, replies, notices, retries and order.
package channel

import (
	"context"
	"net/http"
	"time"
)

// Channel is one messaging service. It hears messages by Webhook, by Listen, or both.
type Channel interface {
	Traits() Traits
	// Send makes one attempt. Any error but a Refused leads to another.
	Send(ctx context.Context, message Outgoing) error
	// Webhook returns the handler of POST /channels/NAME, or nil for no route.
	// It verifies each request itself, whose body is already bounded.
	Webhook(inbox Inbox) http.Handler
	// Listen polls or holds a socket until ctx ends. After an error it is called
	// again, with growing pauses. With nothing to listen to, it returns nil at once.
	Listen(ctx context.Context, inbox Inbox) error
	// Check tries the credentials, and changes nothing.
	Check(ctx context.Context) error
}

// Traits are what the Service needs to know of a Channel.
type Traits struct {
	// Name is in paths and rows, such as "slack". Title is for people.
	Name, Title string
	// Reach says where to send a link code. It follows "To", as in "Parley in Slack, as a direct message".
	Reach string
	// Without Buttons, people answer with a short reply.
	Buttons bool
	// TextFirst means that Send needs a Place, so it gets that of the person's last direct message.
	TextFirst bool
	// Longest is the most bytes of text in one message, markup included.
	Longest int
	Markup  Markup
}

// Markup is how a channel writes what Markdown does. The zero value is plain text.
type Markup struct {
	// Each of these goes on both sides of its text. Fence is for a block of code.
	Bold, Italic, Strike, Code, Fence string
	// Escape, if set, keeps text from being read as a mention or a link.
	Escape func(text string) string
	// Link, if set, writes a link. Its arguments have been through Escape.
	Link func(label, url string) string
}

// Inbox is where a Channel puts what it hears.
type Inbox interface {
	// Receive stores a message, and ignores one that it has had. Acknowledge only
	// once it has returned nil. Keep back echoes, bots and edits.
	Receive(ctx context.Context, message Incoming) error
	// Cursor returns what SetCursor last stored, or "".
	Cursor(ctx context.Context) (string, error)
	SetCursor(ctx context.Context, cursor string) error
}

// Incoming is a person's message, or their press of a button.
type Incoming struct {
	// Key is the same for every delivery of it, and for nothing else in the channel.
	Key string
	// From is the sender's address, as the service vouches for it: a phone number
	// or an email address for iMessage, and SlackAddress for Slack.
	From string
	// Name, if known, is how the sender's settings show that address.
	Name string
	// Place is where a reply goes, in any form that the channel's Send can read.
	Place string
	// Shared means that others can read Place. A person has a thread for each
	// shared Place, and one for all that is not shared.
	Shared bool
	// Text is plain: unescaped, and without the mention that called Parley.
	Text string
	// Pressed is the Value of a Button, and Message names the message that holds it.
	Pressed, Message string
}

// SlackAddress is the address of a member of a Slack workspace.
func SlackAddress(teamID, userID string) string { return teamID + ":" + userID }

// Outgoing is one message, ready to send.
type Outgoing struct {
	// Key is the same at every attempt: visible ASCII, under 100 bytes.
	Key string
	// Again means that an earlier attempt may have delivered it.
	Again bool
	// To is an address. Place is that of an Incoming, or "" for a direct message to To.
	To, Place string
	// Text is in the channel's Markup, and within Longest. Send it as it is, with
	// previews and the guessing of mentions turned off.
	Text    string
	Buttons []Button
	// Replaces, if set, is the Message of an Incoming: this takes its place, and its buttons go.
	Replaces string
}

// Button is an answer to press. Its Label is plain text of at most 75 characters.
type Button struct {
	Label, Value string
	Primary      bool
}

// Wait is the error of a service that asks for a pause, as by Retry-After.
type Wait struct{ For time.Duration }

func (w Wait) Error() string { return "the service asks to wait " + w.For.String() }

// Refused is the error for a message that no further attempt would deliver.
type Refused struct{ Reason string }

func (r Refused) Error() string { return "the service refused the message: " + r.Reason }
