package fetch

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"parley/internal/assistant/lookup"
	"parley/internal/core/fault"
)

// Read returns a page as Markdown, or another text as it is. What goes wrong on the way is a fault.
func (r Reader) Read(ctx context.Context, address string) (lookup.Page, error) {
	target, err := parseAddress(address)
	if err != nil {
		return lookup.Page{}, err
	}
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	page, err := r.read(limited, target)
	if err == nil || ctx.Err() != nil {
		return page, ctx.Err()
	}
	return page, r.explain(err, target.Hostname())
}

var schemeless = regexp.MustCompile(`^[\pL\pN-]+(\.[\pL\pN-]+)+(:\d+)?([/?#]|$)`)

func parseAddress(address string) (*url.URL, error) {
	if address = strings.Trim(address, "<> \t\r\n"); schemeless.MatchString(address) {
		address = "https://" + address
	}
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "":
		return nil, fault.New(fault.Invalid, "Give an address that starts with https:// or http://.")
	case target.User != nil:
		return nil, fault.New(fault.Invalid, "Give an address without a user name or password in it.")
	}
	return target, nil
}

func (r Reader) read(ctx context.Context, target *url.URL) (page lookup.Page, err error) {
	response, err := r.get(ctx, target, "Parley (reads a page for a person)", "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.1")
	if err != nil {
		return page, err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	declared := response.Header.Get("Content-Type")
	kind, _, _ := mime.ParseMediaType(declared) // a broken header counts as none
	unknown := kind == "" || kind == "application/octet-stream"
	if !unknown && !isText(kind) && r.Convert == nil {
		return page, notText(kind)
	}
	body, err := r.readAll(response)
	if err != nil {
		return page, err
	}
	if unknown {
		kind, _, _ = strings.Cut(http.DetectContentType(body), ";")
	}
	if !isText(kind) && r.Convert == nil {
		return page, notText(kind)
	} else if !isText(kind) {
		file, err := r.Convert(ctx, target.Path, body)
		return lookup.Page{URL: target.String(), Title: file.Title, Content: file.Markdown}, err
	}
	page = lookup.Page{URL: response.Request.URL.String(), Content: decode(body, declared)}
	if len(page.URL) > longestURL {
		return page, fault.New(fault.Invalid, "That address redirects to one of more than %d characters.", longestURL)
	}
	if kind == "text/html" || kind == "application/xhtml+xml" {
		if page.Title, page.Content, err = markdown(page.Content, page.URL); err != nil {
			return page, fault.New(fault.Invalid, "That page's HTML is too tangled to read.")
		}
	}
	if strings.TrimSpace(page.Content) == "" {
		return page, fault.New(fault.Invalid, "That page has no text. It may need a browser to run its scripts.")
	}
	return page, nil
}

const longestURL = 4000

func isText(kind string) bool {
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "+xml") || kind == "application/xml"
}

func notText(kind string) error {
	return fault.New(fault.Invalid, "That is a file of type %.60s. Only web pages and plain text can be read.", kind)
}

func decode(body []byte, contentType string) string {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// It sees only the first kilobyte, and takes plain ASCII there for Windows-1252.
	if certain || name != "windows-1252" || !utf8.Valid(body) {
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	body = bytes.ReplaceAll(bytes.TrimPrefix(body, []byte("\uFEFF")), []byte{0}, nil)
	return strings.ToValidUTF8(string(body), "\uFFFD")
}
