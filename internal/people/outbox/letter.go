package outbox

import (
	_ "embed"
	"html/template"
	"strings"
	"unicode"

	"parley/internal/people/account"
)

// Letter is what a mail says. All of it is plain text, which may be people's own.
type Letter struct {
	Subject string
	Parts   []Part
}

// Part is a passage, whose fields are shown in this order and are all optional.
type Part struct {
	Heading, Text string
	// Code is shown as it is, to be copied.
	Code string
	// Label names a link to Path, on this server.
	Label, Path string
}

//go:embed letter.html
var layout string

var page = template.Must(template.New("").Parse(layout))

// line makes text one line of at most that many characters, which cannot pass for a header or for more of the letter.
func line(text string, most int) string {
	letters := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " "))
	if len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return string(letters)
}

func (s *Service) compose(id string, to account.User, topic Topic, letter Letter) (Message, error) {
	const longestHeading, longestText = 150, 2000
	subject := line(letter.Subject, longestHeading)
	message := Message{
		ID: id, To: to.Email, Headers: map[string]string{"Auto-Submitted": "auto-generated"},
		Subject: strings.ReplaceAll(subject, "=?", "= ?"), // or a mail reader would decode it
	}
	var text strings.Builder
	for i := range letter.Parts {
		part := &letter.Parts[i]
		part.Heading, part.Text = line(part.Heading, longestHeading), line(part.Text, longestText)
		for _, some := range []string{part.Heading, part.Text, part.Code} {
			if some != "" {
				text.WriteString(some + "\n")
			}
		}
		if part.Path != "" {
			text.WriteString(part.Label + ": " + s.Origin + part.Path + "\n")
		}
		text.WriteString("\n")
	}
	text.WriteString("Sent by Parley at " + s.Origin + "\n")

	var unsubscribe string
	if topic != "" {
		token, err := s.unsubscribeToken(to.ID, topic)
		if err != nil {
			return message, err
		}
		unsubscribe = s.Origin + "/unsubscribe/" + token
		text.WriteString("Stop mails like this: " + unsubscribe + "\n")
		message.Headers["List-Unsubscribe"], message.Headers["List-Unsubscribe-Post"] = "<"+unsubscribe+">", "List-Unsubscribe=One-Click"
	}
	var html strings.Builder
	err := page.Execute(&html, map[string]any{"Subject": subject, "Parts": letter.Parts, "Origin": s.Origin, "Unsubscribe": unsubscribe})
	message.Text, message.HTML = text.String(), html.String()
	return message, err
}
