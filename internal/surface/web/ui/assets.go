package ui

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed all:assets
var sources embed.FS

// bundles names each asset's sources. The parts of one are joined in this order.
var bundles = map[string][]string{
	"app.css":      {"css/_*.css", "css/[a-z]*.css"},
	"app.js":       {"vendor/*.js", "js/*.js"},
	"icon.svg":     {"icon.svg"},
	"icon-192.png": {"icon-192.png"},
	"icon-512.png": {"icon-512.png"},
}

var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml", ".png": "image/png",
}

type asset struct {
	path          string
	plain, packed []byte
}

var assets = sync.OnceValue(func() map[string]asset {
	built := map[string]asset{}
	for name, patterns := range bundles {
		var parts [][]byte
		for _, pattern := range patterns {
			files, _ := fs.Glob(sources, "assets/"+pattern) // the patterns are well formed
			for _, file := range files {
				part, _ := sources.ReadFile(file) // it was just listed
				parts = append(parts, part)
			}
		}
		plain, kind := bytes.Join(parts, []byte("\n")), path.Ext(name)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(plain) // to memory
		_ = packer.Close()
		digest := sha256.Sum256(plain)
		built[name] = asset{fmt.Sprintf("/assets/%s.%x%s", strings.TrimSuffix(name, kind), digest[:6], kind), plain, packed.Bytes()}
	}
	return built
})

// Asset returns the path of an asset such as "app.css". It changes with the content.
func Asset(name string) string { return assets()[name].path }

// ServeAsset serves everything under /assets/.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	for name, a := range assets() {
		if a.path != r.URL.Path {
			continue
		}
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		w.Header().Set("Vary", "Accept-Encoding")
		body := a.plain
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Encoding", "gzip")
			body = a.packed
		}
		_, _ = w.Write(body) // the client has gone
		return
	}
	http.NotFound(w, r)
}

// ServeManifest lets a browser install the pages as an app.
func ServeManifest(w http.ResponseWriter, _ *http.Request) {
	type icon = map[string]string
	w.Header().Set("Content-Type", "application/manifest+json")
	_ = json.NewEncoder(w).Encode(map[string]any{ // the client has gone
		"name": "Parley", "id": "/", "start_url": "/", "display": "standalone", "background_color": "#faf8f5", "theme_color": "#faf8f5",
		"icons": []icon{
			{"src": Asset("icon-192.png"), "sizes": "192x192", "type": "image/png"},
			{"src": Asset("icon-512.png"), "sizes": "512x512", "type": "image/png", "purpose": "any maskable"},
		},
	})
}
