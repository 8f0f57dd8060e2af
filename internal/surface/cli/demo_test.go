package cli_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// listening runs a server until stop, and returns the first URL that it prints there.
func (d *desk) listening(onStdout bool, args ...string) (link string, stop func()) {
	command := exec.CommandContext(d.Context(), binary, append(args, "--addr", "127.0.0.1:0")...)
	pipe := command.StderrPipe
	if onStdout {
		pipe = command.StdoutPipe
	}
	output, err := pipe()
	must(d.T, err)
	must(d.T, command.Start())
	for lines := bufio.NewScanner(output); link == "" && lines.Scan(); {
		link = regexp.MustCompile(`http://127\.0\.0\.1:\d+[\w/-]*`).FindString(lines.Text())
	}
	return link, func() {
		must(d.T, command.Process.Signal(os.Interrupt))
		must(d.T, command.Wait())
	}
}

func TestOnlyTheDemoLetsAVisitorBeSomeoneElse(t *testing.T) {
	d := newDesk(t)
	jar, _ := cookiejar.New(nil)
	visit := func(method, target, host string) (int, string) {
		request, err := http.NewRequest(method, target, nil)
		must(t, err)
		if host != "" {
			request.Host = host
		}
		response, err := (&http.Client{Jar: jar}).Do(request)
		must(t, err)
		defer response.Body.Close() //nolint:errcheck // it has been read
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, string(text)
	}

	link, stop := d.listening(true, "demo", "--data", "sample")
	origin, _, _ := strings.Cut(link, "/demo")
	_, page := visit("GET", origin+"/demo/enter/guess", "")
	wantNoText(t, page, "Imogen")
	if status, _ := visit("GET", link, "rebound.example"); status != http.StatusForbidden {
		t.Errorf("under another name the demo answers %d", status)
	}
	_, page = visit("GET", link, "")
	wantText(t, page, "You are <strong>Imogen Achterberg")
	_, page = visit("GET", origin+"/rooms", "")
	wantText(t, page, "Spring fair")
	_, page = visit("GET", origin+"/contacts", "")
	wantText(t, page, "Kaveh Daryabandi")
	_, page = visit("GET", origin+"/demo", "")
	switches := regexp.MustCompile(`/demo/be/[\w-]+`).FindAllString(page, 2)
	_, page = visit("POST", origin+switches[1], "")
	wantText(t, page, "You are <strong>Tendai Marufu")
	stop()

	served, stop := d.listening(false, "serve", "--data", "sample")
	for target, method := range map[string]string{"/demo": "GET", strings.TrimPrefix(link, origin): "GET", switches[0]: "POST"} {
		status, page := visit(method, served+target, "")
		if status != http.StatusNotFound {
			t.Errorf("under serve, %s answers %d", target, status)
		}
		wantText(t, page, "Tendai Marufu") // still signed in, and as the same person
	}
	stop()

	for refusal, args := range map[string][]string{"loopback": {"--addr", ":0"}, "other than a demo": {"--data", "."}} {
		if got := d.try(append([]string{"demo"}, args...)...); got.status != 2 || !strings.Contains(got.stderr, refusal) {
			t.Errorf("demo %v: %+v", args, got)
		}
	}
}
