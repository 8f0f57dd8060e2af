package fetch_test

import (
	"compress/gzip"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestPagesAreReadOrClearlyRefused(t *testing.T) {
	const html = "text/html"
	cases := map[string]struct{ kind, body, want string }{
		"article": {html, `<title> Our  fair </title><nav>Menu</nav><main><h1>Fair</h1><script>x()</script><p hidden>Psst</p><p>See <a href="/map">the map</a>.<img src="p.png"></main>`,
			"Our fair|# Fair\n\nSee [the map](http://site.test/map)."},
		"table":     {html, `<table><tr><th>Day<th>Act<tr><td colspan=9999999>Mon<td>Choir</table>`, "|Day | Act |\n\nMon | Choir |"},
		"header":    {html + "; charset=ISO-8859-1", "<p>Caf\xe9", "|Café"},
		"meta":      {html, "<meta charset=shift_jis><p>\x93\x8c\x8b\x9e", "|東京"},
		"late-utf8": {html, "<!--" + strings.Repeat(" ", 2000) + "--><p>Café", "|Café"},
		"utf16":     {"text/plain", "\xff\xfeh\x00i\x00", "|hi"},
		"json":      {"application/json", `{"a":"<b>"}`, `|{"a":"<b>"}`},
		"sniffed":   {"application/octet-stream", "<html><b>Hi</b>", "|**Hi**"},
		"pdf":       {"application/pdf", "%PDF-1.7", "type application/pdf"},
		"disguised": {"application/octet-stream", "\x89PNG\r\n\x1a\n", "type image/png"},
		"app":       {html, "<div id=root></div><script>x()</script>", "has no text"},
		"tangled":   {html, strings.Repeat("<div>", 600), "too tangled"},
		"large":     {html, strings.Repeat("a", 1<<20+1), "limit is 1 MB"},
		"bomb":      {want: "limit is 1 MB"},
		"loop":      {want: "limit is 5 times"},
		"to-file":   {want: "neither http nor https"},
		"missing":   {want: "404 Not Found"},
	}
	w := newWorld(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path[1:]; name {
		case "bomb":
			w.Header().Set("Content-Type", html)
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = packed.Write(make([]byte, 2<<20))
			_ = packed.Close()
		case "loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "to-file":
			http.Redirect(w, r, "file:///notes.txt", http.StatusFound)
		case "missing":
			http.NotFound(w, r)
		case "slow":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "nested":
			_, _ = w.Write([]byte("<html>" + strings.Repeat("<blockquote><ul><li>", 160) + strings.Repeat("a<br>", 12_000)))
		default:
			w.Header().Set("Content-Type", cases[name].kind)
			_, _ = w.Write([]byte(cases[name].body))
		}
	})
	for name, c := range cases {
		page, err := w.Read(t.Context(), "http://site.test/"+name)
		if got := page.Title + "|" + page.Content; err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200q, %v; want %q", name, got, err, c.want)
		}
	}
	if page, err := w.Read(t.Context(), "http://site.test/nested"); err != nil || len(page.Content) > 500_000 || !strings.HasSuffix(page.Content, "too long to read.]") {
		t.Errorf("deep nesting gave %d bytes, %v", len(page.Content), err)
	}
	w.Timeout = 50 * time.Millisecond
	if _, err := w.Read(t.Context(), "http://site.test/slow"); err == nil || !strings.Contains(err.Error(), "limit is 50ms") {
		t.Errorf("a stalled page: %v", err)
	}
	w.Timeout = time.Minute
	for address, want := range map[string]string{
		"ftp://site.test": "starts with https://", "notes": "starts with https://", "http://a:b@site.test": "password", "nowhere.test/page": "no site called nowhere.test",
	} {
		if _, err := w.Read(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
