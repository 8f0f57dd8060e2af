package fetch_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"parley/internal/adapter/fetch"
	"parley/internal/core/fault"
)

const publicIP = "93.184.216.34"

// world is a made-up internet. Whatever is dialled, one loopback server answers, so no packet leaves.
type world struct {
	fetch.Reader
	mutex   sync.Mutex
	dialled []string
	asked   int
}

func newWorld(t *testing.T, handler http.HandlerFunc, allow ...string) *world {
	t.Helper()
	server := httptest.NewServer(handler)
	server.Config.SetKeepAlivesEnabled(false)
	t.Cleanup(server.Close)
	allowed, err := fetch.ParseAllowed(allow...)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{}
	w.Reader = fetch.Reader{MostBytes: 1 << 20, Timeout: time.Minute, Client: fetch.NewClient(fetch.Config{
		Allow: allowed, Resolve: w.resolve,
		Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.dialled = append(w.dialled, address)
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	})}
	return w
}

func (w *world) resolve(_ context.Context, _, host string) (found []netip.Addr, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	answer := map[string]string{"site.test": publicIP, "other.test": publicIP, "mcp.lan": "10.0.0.5", "db.lan": "10.0.0.6", "both.test": "10.0.0.6 " + publicIP}[host]
	if host == "fickle.test" {
		if answer, w.asked = publicIP, w.asked+1; w.asked > 1 {
			answer = "127.0.0.1"
		}
	}
	for ip := range strings.FieldsSeq(answer) {
		found = append(found, netip.MustParseAddr(ip))
	}
	if found == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return found, nil
}

func hello(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
		return
	}
	_, _ = w.Write([]byte("hello " + r.Header.Get("Authorization")))
}

func TestOnlyPublicAndAllowedAddressesAreDialled(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://other.test:3128")
	w := newWorld(t, hello, "MCP.lan", "192.168.7.0/24", "127.0.0.1:8080", "[fd00::7]:81")
	private := []string{"db.lan", "192.168.8.1", "127.0.0.1:8081", "[fd00::7]", "[::1]", "[::]", "[fe80::1%25eth0]", "[fec0::1]", "[ff02::1]", "[2002:a00:1::]", "[2001::1]"}
	for _, ip := range []string{"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.31.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "100.127.255.255", "224.0.0.1", "255.255.255.255"} {
		private = append(private, ip, "[::ffff:"+ip+"]", "[64:ff9b::"+ip+"]", "[64:ff9b:1::"+ip+"]", "[::"+ip+"]")
	}
	for _, host := range private {
		for address, dials := range map[string]int{"http://" + host: 0, "http://site.test/?to=http://" + strings.ReplaceAll(host, "%", "%25"): 1} {
			w.dialled = nil
			if _, err := w.Read(t.Context(), address); !fault.Is(err, fault.Forbidden) || len(w.dialled) != dials {
				t.Errorf("%s: %v, after dialling %v", address, err, w.dialled)
			}
		}
	}
	for host, want := range map[string]string{
		"site.test": publicIP + ":80", "both.test": publicIP + ":80", "fickle.test": publicIP + ":80", "100.128.0.1": "100.128.0.1:80",
		"[2606:4700::1]": "[2606:4700::1]:80", "[64:ff9b::" + publicIP + "]": "[64:ff9b::5db8:d822]:80",
		"mcp.lan:9": "10.0.0.5:9", "192.168.7.9": "192.168.7.9:80", "127.0.0.1:8080": "127.0.0.1:8080", "[fd00::7]:81": "[fd00::7]:81",
	} {
		w.dialled = nil
		if _, err := w.Read(t.Context(), "http://"+host); err != nil || !slices.Equal(w.dialled, []string{want}) {
			t.Errorf("%s: %v, after dialling %v", host, err, w.dialled)
		}
	}
	if _, err := w.Read(t.Context(), "http://fickle.test"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("a name that turned private: %v", err)
	}
	for _, bad := range []string{"", "http://mcp.lan", "10.0.0.0/33", "10.0.0", "mcp.lan:port", "*"} {
		if _, err := fetch.ParseAllowed(bad); err == nil {
			t.Errorf("%q was allowed", bad)
		}
	}
}

func TestACredentialDoesNotFollowARedirectElsewhere(t *testing.T) {
	w := newWorld(t, hello)
	for to, want := range map[string]int64{"/next": 12, "http://site.test:81/": 6, "http://other.test/": 6} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://site.test/?to="+to, nil)
		request.Header.Set("Authorization", "secret")
		response, err := w.Client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.ContentLength != want {
			t.Errorf("%s echoed %d bytes, want %d", to, response.ContentLength, want)
		}
	}
}
