// Package ui is the look of the web app: its frame, the components that pages
// are made of, and its assets.
package ui

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
)

//go:generate go -C ../../../../tools tool templ generate -path ../internal/surface/web -include-version=false

// Scene is what every component may know of the request that it is drawn for.
type Scene struct {
	// URL is the page's own path and query.
	URL *url.URL
	// Origin is where people reach the server.
	Origin string
	// Now is in the viewer's time zone.
	Now time.Time
	// Failed is the form that was just refused, if any.
	Failed *Failure
}

// Failure is a refused form: where it was sent, what it held, and what to fix.
type Failure struct {
	Action, Message string
	Values          url.Values
	// Shown turns true once its form has drawn the message.
	Shown bool
}

type sceneKey struct{}

// WithScene returns the context that components are drawn in.
func WithScene(ctx context.Context, scene Scene) context.Context {
	return context.WithValue(ctx, sceneKey{}, scene)
}

func sceneOf(ctx context.Context) Scene { return ctx.Value(sceneKey{}).(Scene) }

// Frame is what surrounds a page.
type Frame struct {
	Title string
	// Viewer is nil on a page with no navigation.
	Viewer *Person
	Links  []Link
	// Notice says what was just done, and Problem why it was not.
	Notice, Problem string
	Banner          templ.Component
	// Posted means that it answers a form, which a reload must not send again.
	Posted bool
}

// Link is an entry of the navigation.
type Link struct {
	Label, Path, Icon string
	// Tab puts it in a phone's bottom bar, not in its menu.
	Tab     bool
	Current bool
	Count   int
}

// Person is enough of someone to draw them.
type Person struct{ ID, Name, Avatar string }

func (p Person) initials() string {
	var letters []rune
	for word := range strings.FieldsSeq(p.Name) {
		if first := []rune(word)[0]; unicode.IsLetter(first) {
			letters = append(letters[:min(1, len(letters))], unicode.ToUpper(first))
		}
	}
	if len(letters) == 0 {
		return "·"
	}
	return string(letters)
}

func (p Person) tint() string {
	const tints = 6
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(p.ID)) // it cannot fail
	return fmt.Sprint("tint", hash.Sum32()%tints)
}

// picture is empty for an avatar on another host, since pages load nothing from one.
func (p Person) picture() string {
	if IsLocal(p.Avatar) {
		return p.Avatar
	}
	return ""
}

// IsLocal reports whether every browser takes target for a path on this server.
func IsLocal(target string) bool {
	return strings.HasPrefix(target, "/") && !strings.HasPrefix(target, "//") &&
		!strings.ContainsFunc(target, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

// Count returns "1 member" or "1,200 members".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Number(n) + " " + many
}

// Capital makes a text's first letter a capital.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Number groups the thousands of a count.
func Number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// relative says when something was or will be, as briefly as is clear.
func relative(at, now time.Time) string {
	at = at.In(now.Location())
	switch age, day := now.Sub(at), at.Format(time.DateOnly); {
	case age.Abs() < time.Minute:
		return "just now"
	case age > 0 && age < time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case day == now.Format(time.DateOnly):
		return at.Format("today at 15:04")
	case day == now.AddDate(0, 0, -1).Format(time.DateOnly):
		return at.Format("yesterday at 15:04")
	case at.Year() == now.Year():
		return at.Format("2 Jan")
	}
	return at.Format("2 Jan 2006")
}

// Preview returns the first words of Markdown, on one line.
func Preview(source string) string {
	const most = 300
	letters := []rune(source)
	return Unmarked(string(letters[:min(most, len(letters))]))
}
