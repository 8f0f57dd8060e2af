package fetch

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"parley/internal/core/fault"
)

// Download returns a file's bytes as they are. What goes wrong is a fault that names
// the host alone, since the rest of an address may be a credential.
func (r Reader) Download(ctx context.Context, address, accept string) ([]byte, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, fault.New(fault.Invalid, "That is no address.")
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	body, err := r.download(ctx, target, accept)
	if err != nil {
		return nil, r.explain(err, target.Hostname())
	}
	return body, nil
}

func (r Reader) download(ctx context.Context, target *url.URL, accept string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Parley")
	request.Header.Set("Accept", accept)
	response, err := r.Client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	if response.StatusCode != http.StatusOK {
		return nil, fault.New(fault.Unavailable, "%s answered %d %s.", target.Hostname(), response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, r.MostBytes+1))
	if err == nil && int64(len(body)) > r.MostBytes {
		return nil, fault.New(fault.Invalid, "The file at %s is too large: the limit is %d MB.", target.Hostname(), r.MostBytes>>20)
	}
	return body, err
}
