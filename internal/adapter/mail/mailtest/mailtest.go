// Package mailtest stands in for an SMTP server and for Resend, on loopback, and keeps what they are sent.
package mailtest

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// From is the sender in every Config.
const From = "Parley <parley@example.org>"

// Mail is one that arrived, decoded.
type Mail struct {
	To, Subject, Text, HTML string
	Header                  netmail.Header
}

// String returns all that it says, its headers included.
func (m Mail) String() string {
	all := []string{m.To, m.Subject, m.Text, m.HTML}
	for _, values := range m.Header {
		all = append(all, values...)
	}
	return strings.Join(all, "\n")
}

// Path returns the path of the first link that starts with prefix, such as "/reset/", or "".
func (m Mail) Path(prefix string) string {
	if found := regexp.MustCompile(`https?://[^/\s]+(` + regexp.QuoteMeta(prefix) + `\S*)`).FindStringSubmatch(m.Text); found != nil {
		return found[1]
	}
	return ""
}

// Key returns the agent key that it holds, or "".
func (m Mail) Key() string { return regexp.MustCompile(`parley_agent_\w+`).FindString(m.Text) }

// Inbox holds what a server got. Drain the jobs before reading it.
type Inbox struct {
	t     *testing.T
	mutex sync.Mutex
	mails []Mail
}

func (in *Inbox) add(m Mail) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.mails = append(in.mails, m)
}

// All returns every mail, oldest first.
func (in *Inbox) All() []Mail {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return slices.Clone(in.mails)
}

// To returns the mails to one address.
func (in *Inbox) To(address string) []Mail {
	return slices.DeleteFunc(in.All(), func(m Mail) bool { return m.To != address })
}

// Last ends the test unless an address has had that many mails, and returns the last, if any.
func (in *Inbox) Last(address string, want int) (last Mail) {
	in.t.Helper()
	var subjects []string
	for _, last = range in.To(address) {
		subjects = append(subjects, last.Subject)
	}
	if len(subjects) != want {
		in.t.Fatalf("%s has the mails %q, want %d", address, subjects, want)
	}
	return last
}

func parse(to string, raw []byte) (Mail, error) {
	message, err := netmail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		return Mail{}, err
	}
	m := Mail{To: to, Header: message.Header}
	if m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject")); err != nil {
		return m, err
	}
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return m, err
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, body := range []*string{&m.Text, &m.HTML} {
		part, err := parts.NextPart()
		if err != nil {
			return m, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return m, err
		}
		*body = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	return m, nil
}
