package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"parley/internal/core/fault"
	"parley/internal/core/outline"
)

// Reader reads web pages and files.
type Reader struct {
	Client *http.Client
	// MostBytes counts a body after any decompression.
	MostBytes int64
	Timeout   time.Duration
	// Convert, if set, reads a file that is not text, such as a PDF.
	Convert func(ctx context.Context, name string, content []byte) (outline.Imported, error)
}

// Download returns a file's bytes as they are. What goes wrong is a fault that names
// the host alone, since the rest of an address may be a credential.
func (r Reader) Download(ctx context.Context, address, accept string) (body []byte, err error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, fault.New(fault.Invalid, "That is no address.")
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	response, err := r.get(ctx, target, "Parley", accept)
	if err == nil {
		defer response.Body.Close() //nolint:errcheck // it is only read
		body, err = r.readAll(response)
	}
	if err != nil {
		return nil, r.explain(err, target.Hostname())
	}
	return body, nil
}

// get returns a response only if its status is one of success.
func (r Reader) get(ctx context.Context, target *url.URL, agent, accept string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", agent)
	request.Header.Set("Accept", accept)
	response, err := r.Client.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	_ = response.Body.Close() // it is not read
	return nil, fault.New(fault.Unavailable, "%s answered %d %s.", target.Hostname(), response.StatusCode, http.StatusText(response.StatusCode))
}

func (r Reader) readAll(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, r.MostBytes+1))
	if err != nil || int64(len(body)) <= r.MostBytes {
		return body, err
	}
	limit := fmt.Sprintf("%d bytes", r.MostBytes)
	if r.MostBytes%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MB", r.MostBytes>>20)
	}
	return nil, fault.New(fault.Invalid, "What is at that address is too large: the limit is %s.", limit)
}

func (r Reader) explain(err error, host string) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Unavailable, "%s was too slow: the limit is %s.", host, r.Timeout)
	}
	if name, ok := errors.AsType[*net.DNSError](err); ok && name.IsNotFound {
		return fault.New(fault.Unavailable, "There is no site called %s.", name.Name)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Unavailable, "The certificate of %s cannot be trusted.", host)
	}
	return fault.New(fault.Unavailable, "%s could not be reached, or broke off.", host)
}
