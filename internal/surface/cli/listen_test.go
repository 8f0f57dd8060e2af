//go:build unix

package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// node is a running parley serve.
type node struct {
	*exec.Cmd
	t       *testing.T
	lines   *bufio.Scanner
	address string
}

func (d *desk) node(args ...string) *node {
	n := &node{Cmd: exec.CommandContext(d.Context(), binary, append([]string{"serve", "--addr", "127.0.0.1:0", "--log-level", "info"}, args...)...), t: d.T}
	stderr, err := n.StderrPipe()
	must(d.T, err)
	must(d.T, n.Start())
	n.lines = bufio.NewScanner(stderr)
	n.address = n.await(`serving at http://([\d.:]+\d)`)
	return n
}

// await reads up to a line that matches, and returns the match's last group.
func (n *node) await(pattern string) string {
	n.t.Helper()
	for n.lines.Scan() {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(n.lines.Text()); found != nil {
			return found[len(found)-1]
		}
	}
	n.t.Fatalf("no line matches %s", pattern)
	return ""
}

// send returns once the server has begun to answer a request, of which it gets only the head.
func (n *node) send(head string) (net.Conn, *bufio.Reader, int) {
	n.t.Helper()
	connection, err := net.Dial("tcp", n.address)
	must(n.t, err)
	n.t.Cleanup(func() { _ = connection.Close() })
	first, rest, _ := strings.Cut(head, "\n")
	_, err = io.WriteString(connection, first+" HTTP/1.1\nHost: "+n.address+"\n"+rest+"\n")
	must(n.t, err)
	reply, status := bufio.NewReader(connection), 0
	_, err = fmt.Fscanf(reply, "HTTP/1.1 %d", &status)
	must(n.t, err)
	return connection, reply, status
}

func TestASignalLetsRequestsFinishAndEndsStreams(t *testing.T) {
	d := newDesk(t)
	var user struct{ APIKey string }
	must(t, json.Unmarshal([]byte(succeeded(t, d.try("admin", "create-user", "--email", "ana@example.org", "--name", "Ana", "--key", "cli")).stdout), &user))
	const body = `{"query":{"title":"Garden"}}`
	key := "x-api-key: " + user.APIKey + "\n"
	slow := fmt.Sprintf("POST /api/tools/create_room\n%sExpect: 100-continue\nContent-Length: %d\n", key, len(body))
	rest := func(reply *bufio.Reader) string {
		text, _ := io.ReadAll(reply) // a connection that is cut off may be reset
		return string(text)
	}

	d.write("format", "json\n")
	t.Setenv("PARLEY_LOG_FORMAT_FILE", "format")
	n := d.node("--shutdown-grace", "1h", "--metrics-addr", "127.0.0.1:0")
	metrics := &node{t: t, address: n.await(`Metrics are at http://(.*)/metrics`)}
	if _, _, status := metrics.send("GET /metrics"); status != http.StatusOK {
		t.Errorf("the metrics answer %d", status)
	}
	if _, _, status := n.send("GET /metrics"); status != http.StatusNotFound {
		t.Errorf("on the public port, the metrics answer %d", status)
	}
	_, stream, _ := n.send("GET /api/notifications/stream\n" + key)
	connection, reply, _ := n.send(slow)
	must(t, n.Process.Signal(syscall.SIGTERM))
	if text := rest(stream); !strings.HasSuffix(text, "\r\n0\r\n\r\n") {
		t.Errorf("the stream did not end cleanly: %q", text)
	}
	_, err := io.WriteString(connection, body)
	must(t, err)
	wantText(t, rest(reply), "200 OK", `"success":true`)
	n.await(`^\{.*"msg":"request".*"status":200.*"chain_id":"`)
	must(t, n.Wait())

	n = d.node("--shutdown-grace", "0s")
	_, reply, _ = n.send(slow)
	must(t, n.Process.Signal(syscall.SIGTERM))
	wantNoText(t, rest(reply), "200 OK")
	must(t, n.Wait())

	n = d.node("--shutdown-delay", "1h")
	must(t, n.Process.Signal(syscall.SIGTERM))
	n.await(`"stopping"`)
	for path, want := range map[string]int{"/ready": 503, "/health": 200, "/api/auth/me": 200} {
		if _, _, status := n.send("GET " + path + "\n" + key); status != want {
			t.Errorf("while stopping, %s answers %d", path, status)
		}
	}
	must(t, n.Process.Signal(syscall.SIGTERM))
	if n.Wait() == nil {
		t.Error("a second signal ended it as if all was done")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	d := newDesk(t)
	refused := func(text string, args ...string) {
		t.Helper()
		if got := d.try(append([]string{"serve"}, args...)...); got.status != 2 || !strings.Contains(got.stderr, text) || strings.Contains(got.stderr, "hunter2") {
			t.Errorf("serve %v: %+v", args, got)
		}
	}
	refused("debug, info", "--log-level", "loud")
	refused("text or json", "--log-format", "xml")
	refused("HOST:PORT", "--metrics-addr", "9464")
	refused("no address or range", "--trusted-proxies", "10.0.0.1,proxy")
	refused("every client", "--trusted-proxies", "::/0")
	refused("at least 1d", "--keep-history", "90m")
	refused("such as 30s", "--shutdown-grace", "20")
	refused("such as 30s", "--llm-timeout", "20")
	refused("--calls-per-minute must be at least 1", "--calls-per-minute", "0")
	refused("--max-document-depth must be from 1 to 5", "--max-document-depth", "6")
	refused("must be a team id", "--apple-app-id", "org.example.parley")
	t.Setenv("PARLEY_SECRET_KEY_FILE", "hunter2")
	refused("PARLEY_SECRET_KEY_FILE cannot be read")
	d.write("hunter2", "\n")
	refused("an empty file")
	t.Setenv("PARLEY_SECRET_KEY", "hunter2")
	refused("not both")
}
