package toolserver

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"parley/internal/core/fault"
)

const longestReply, mostRedirects = 4 << 20, 5

// wire carries requests that hold a credential. It bounds each reply, and notes
// what the SDK's errors do not say.
type wire struct {
	next  http.RoundTripper
	token string
	// status is that of the last reply to a POST.
	status     atomic.Int32
	overflowed atomic.Bool
}

func (c Client) wire(token string) *wire { return &wire{next: c.HTTP.Transport, token: token} }

// client follows no redirect to another origin. Dropping the header would not
// do, since a 307 carries the body along, and a refresh token in it.
func (w *wire) client() *http.Client {
	return &http.Client{Transport: w, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
			return fault.New(fault.Invalid, "The server redirects to another host, which Parley does not follow.")
		}
		if len(earlier) > mostRedirects {
			return fault.New(fault.Invalid, "The server redirects more than %d times.", mostRedirects)
		}
		return nil
	}}
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	if w.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	reply, err := w.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodPost {
		w.status.Store(int32(reply.StatusCode))
	}
	reply.Body = bounded{http.MaxBytesReader(nil, reply.Body, longestReply), w}
	return reply, nil
}

type bounded struct {
	io.ReadCloser
	wire *wire
}

func (b bounded) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		b.wire.overflowed.Store(true)
	}
	return n, err
}
