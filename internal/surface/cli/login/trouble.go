package login

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"parley/client"
	"parley/internal/core/fault"
	"parley/internal/core/loopback"
	"parley/internal/surface/report"
)

// ErrKeyRefused is wrapped by the error for a key that the server does not know.
var ErrKeyRefused = errors.New("is wrong, revoked or too old")

// Find checks that a Parley answers at an address, without sending it any key, and returns the address in its usual form.
func Find(ctx context.Context, typed string) (string, error) {
	address, err := origin(typed)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var health struct{ Service string }
	server := Server{Login: Login{URL: address}}
	err = server.client().Do(ctx, http.MethodGet, "/health", nil, &health)
	refused, _ := errors.AsType[*client.Error](err)
	if err == nil && health.Service != "parley" || refused != nil && refused.Status/100 == 4 && refused.Status != http.StatusBadRequest {
		return "", notParley(address)
	}
	return address, server.Explain(err)
}

// origin reads a server's address, which has no path.
func origin(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if strings.HasPrefix(typed, "parley_") { // and it must not be repeated
		return "", fault.New(fault.Invalid, "that is a key, not an address: run 'parley login URL --paste', which asks for it")
	}
	if guess, err := url.Parse("https://" + typed); err == nil && guess.Hostname() != "" && !strings.Contains(typed, "://") {
		if loopback.Is(guess.Hostname()) {
			guess.Scheme = "http"
		}
		return "", fault.New(fault.Invalid, "the address needs http:// or https:// in front: try %s://%s", guess.Scheme, guess.Host)
	}
	parsed, err := url.Parse(typed)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fault.New(fault.Invalid, "%q is not an address such as https://parley.example.org", typed)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	address := parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), usualPort)
	if strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" || parsed.User != nil {
		return "", fault.New(fault.Invalid, "give the server's address alone, with nothing after the host: try %s", address)
	}
	return address, nil
}

func notParley(address string) error {
	return fault.New(fault.Invalid, "what answers at %s is not a Parley: use the address at which you open Parley in a browser", address)
}

// Explain turns an error of the client package into one line that says what to do.
func (s *Server) Explain(err error) error {
	if refused, ok := errors.AsType[*client.Error](err); ok {
		return s.explainRefusal(refused)
	}
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	untrusted, _ := errors.AsType[*tls.CertificateVerificationError](err)
	unknown, _ := errors.AsType[*net.DNSError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case notJSON || otherJSON:
		return notParley(s.URL)
	case notTLS || errors.Is(err, http.ErrSchemeMismatch):
		return fault.New(fault.Invalid, "%s does not speak https: try http://%s", s.URL, strings.TrimPrefix(s.URL, "https://"))
	case untrusted != nil:
		return unavailable("the certificate of %s is not trusted (%v): check the address, or name your authority's file in SSL_CERT_FILE", s.URL, untrusted.Err)
	case unknown != nil:
		return unavailable("cannot find the host %s: check the address, and your connection", unknown.Name)
	case network != nil && network.Op == "dial":
		return unavailable("nothing answers at %s: check the address, and that 'parley serve' runs there", s.URL)
	case errors.Is(err, context.DeadlineExceeded):
		return unavailable("%s did not answer in time: check the address, or try again later", s.URL)
	case strings.Contains(err.Error(), "invalid header field value"): // net/http has no value for it
		return fault.New(fault.Invalid, "the key holds characters that no key has: copy it again")
	case strings.Contains(err.Error(), "malformed HTTP"):
		return notParley(s.URL)
	}
	return unavailable("the connection to %s broke off: check whether the command took effect, then try again", s.URL)
}

func (s *Server) explainRefusal(refused *client.Error) error {
	message := report.Plain(refused.Message)
	fromParley := !strings.HasPrefix(message, strconv.Itoa(refused.Status)) // or else it is only the status line
	switch status := refused.Status; {
	case status/100 == 3:
		if to, err := url.Parse(refused.Location); err == nil && to.Host != "" && to.Scheme+"://"+to.Host != s.URL {
			return unavailable("%s redirects to %s://%s, where no key follows: if that is your Parley, run 'parley login %[2]s://%[3]s'", s.URL, to.Scheme, to.Host)
		}
		return notParley(s.URL)
	case !fromParley && status >= http.StatusInternalServerError:
		return unavailable("%s answers %s: the server is down or restarting, so try again later", s.URL, message)
	case !fromParley && status == http.StatusRequestEntityTooLarge:
		return fault.New(fault.Invalid, "that is too large for the proxy in front of %s: send less", s.URL)
	case !fromParley && status == http.StatusBadRequest && strings.HasPrefix(s.URL, "http://"):
		return fault.New(fault.Invalid, "%s does not answer as a Parley does: check the address, or try https://%s", s.URL, strings.TrimPrefix(s.URL, "http://"))
	case !fromParley:
		return notParley(s.URL)
	case status == http.StatusUnauthorized && s.FromEnvironment:
		return fmt.Errorf("the key in %s %w for %s: set another, or unset it and run 'parley login'", KeyVariable, ErrKeyRefused, s.URL)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("the key %w for %s: run 'parley login %[2]s' for a new one", ErrKeyRefused, s.URL)
	case refused.QuestionID != "":
		return fault.New(fault.Invalid, "%s Or answer the question about it: run 'parley intent questions'.", message)
	case refused.InvalidInput || status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge:
		return fault.New(fault.Invalid, "%s", message)
	case status == http.StatusNotFound:
		return fault.New(fault.NotFound, "%s", message)
	case refused.Approval != nil:
		return fault.New(fault.Forbidden, "%s The key's owner settles it with 'parley approvals', or in the web app.", message)
	case status == http.StatusForbidden:
		return fault.New(fault.Forbidden, "%s", message)
	}
	return errors.New(message)
}

func unavailable(format string, args ...any) error {
	return fault.New(fault.Unavailable, "%s", report.Plain(fmt.Sprintf(format, args...)))
}
