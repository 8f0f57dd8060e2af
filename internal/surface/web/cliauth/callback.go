package cliauth

import (
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"parley/internal/core/fault"
	"parley/internal/core/loopback"
	"parley/internal/surface/web/site"
)

// Callback is where a command on the visitor's own machine waits for their browser.
type Callback struct {
	to    *url.URL
	state string
}

// ReadCallback takes callback and state from the address, and refuses all but a loopback port.
// It also lets the page's forms lead there: a browser holds a form's redirect to form-action too.
func ReadCallback(v *site.Visit) (Callback, error) {
	to, err := url.Parse(v.Query("callback"))
	if err != nil || !isLoopback(to) {
		return Callback{}, fault.New(fault.Invalid, "This link would send a key to somewhere other than a program on your own computer, so it is refused. "+
			"Use only a link that a command of your own has printed.")
	}
	state := v.Query("state")
	if state == "" || len(state) > 512 {
		return Callback{}, fault.New(fault.Invalid, "This link is not whole: its state is missing or too long. Run the command again, and copy all of the link.")
	}
	host := strings.Replace(to.Host, "[::1]", "*", 1) // a policy cannot name an IPv6 address
	v.W.Header().Set("Content-Security-Policy", strings.Replace(site.Policy, "form-action 'self'", "form-action 'self' http://"+host, 1))
	return Callback{to, state}, nil
}

func isLoopback(to *url.URL) bool {
	port, err := strconv.ParseUint(to.Port(), 10, 16)
	return err == nil && port > 0 && to.Scheme == "http" && to.User == nil && to.Fragment == "" &&
		loopback.IsUsual(to.Hostname()) && to.Host == net.JoinHostPort(to.Hostname(), to.Port())
}

// Host is the callback's host and port.
func (c Callback) Host() string { return c.to.Host }

// Send leads the browser to the command, with some values and the state.
func (c Callback) Send(v *site.Visit, values url.Values) error {
	v.W.Header().Set("Location", c.link(values))
	v.W.WriteHeader(http.StatusSeeOther)
	return nil
}

// CancelLink tells the command to wait no longer.
func (c Callback) CancelLink() string { return c.link(url.Values{"error": {"access_denied"}}) }

func (c Callback) link(values url.Values) string {
	to, query := *c.to, c.to.Query()
	maps.Copy(query, values)
	query.Set("state", c.state)
	to.RawQuery = query.Encode()
	return to.String()
}
