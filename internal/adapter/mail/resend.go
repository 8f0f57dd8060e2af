package mail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"parley/internal/core/checkup"
	"parley/internal/core/fault"
	"parley/internal/people/outbox"
)

// ResendURL is where Resend's API is.
const ResendURL = "https://api.resend.com"

type resend struct {
	from, domain, key, url string
	pace                   *rate.Limiter
}

func newResend(config Config, from *mail.Address) (Sender, error) {
	const perSecond = 2
	r := &resend{
		from: from.Address, domain: domainOf(from), key: config.ResendKey,
		url: strings.TrimSuffix(cmp.Or(config.ResendURL, ResendURL), "/"), pace: rate.NewLimiter(perSecond, 1),
	}
	if from.Name != "" {
		r.from = config.From
	}
	if u, err := url.Parse(r.url); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, fault.New(fault.Invalid, "--resend-url must be like %s", ResendURL)
	}
	return r, nil
}

func (*resend) Repeatable() bool { return true }

// refusal is Resend's answer with any status but 2xx.
type refusal struct {
	Name, Message string
	status        int
	wait          time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("Resend answered %d %s: %s", r.status, r.Name, r.Message)
}

func (r *resend) call(ctx context.Context, method, path, idempotencyKey string, body []byte, answer any) error {
	if err := r.pace.Wait(ctx); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + r.key}, "User-Agent": {"Parley"}, "Content-Type": {"application/json"}}
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	reply := json.NewDecoder(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode/100 == 2 {
		if err := reply.Decode(answer); err != nil {
			return fmt.Errorf("read Resend's answer: %w", err)
		}
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without one, the outbox's own wait holds
	refused := &refusal{status: response.StatusCode, wait: time.Duration(seconds) * time.Second}
	_ = reply.Decode(refused) // a proxy's page has only its status
	return refused
}

func (r *resend) Send(ctx context.Context, message outbox.Message) error {
	body, err := json.Marshal(map[string]any{
		"from": r.from, "to": []string{message.To}, "subject": message.Subject, "text": message.Text, "html": message.HTML, "headers": message.Headers,
	})
	if err != nil {
		return err
	}
	err = r.call(ctx, http.MethodPost, "/emails", message.ID, body, new(struct{}))
	switch refused, answered := errors.AsType[*refusal](err); {
	case !answered:
		return err
	case refused.Name == "invalid_idempotent_request": // it has seen this mail, from another --mail-from
		return &outbox.Trouble{Cause: err, State: outbox.Unknown}
	case refused.status == http.StatusBadRequest || refused.status == http.StatusUnprocessableEntity:
		return &outbox.Trouble{Cause: err, State: outbox.Failed}
	case strings.HasSuffix(refused.Name, "_quota_exceeded"):
		return &outbox.Trouble{Cause: err, State: outbox.Waiting, Wait: max(refused.wait, 4*time.Hour)}
	default:
		return &outbox.Trouble{Cause: err, State: outbox.Waiting, Wait: refused.wait}
	}
}

func (r *resend) Check(ctx context.Context, report checkup.Report) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var domains struct {
		Data []struct{ Name, Status string }
	}
	err := r.call(ctx, http.MethodGet, "/domains", "", nil, &domains)
	if refused, answered := errors.AsType[*refusal](err); answered && refused.Name == "restricted_api_key" && refused.status == http.StatusUnauthorized {
		report.OK(topic, "Resend knows the key, which may only send, so %s was not checked. Send a test from /admin/mail.", r.domain)
		return
	} else if err != nil {
		report.Fail(topic, "It does not work: %v. Check --resend-key.", err)
		return
	}
	for _, domain := range domains.Data {
		if strings.EqualFold(domain.Name, r.domain) && domain.Status == "verified" {
			report.OK(topic, "Resend takes the key, and has verified %s.", r.domain)
			return
		}
	}
	report.Warn(topic, "Resend takes the key, but does not list %s as verified, so mail may reach nobody but you. Verify it there, or change --mail-from.", r.domain)
}
