package apitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"parley/internal/surface/wire"
)

// M is a JSON object.
type M = map[string]any

// Client sends requests with one credential. It is safe for concurrent use.
type Client struct {
	Secret, KeyID string
	// AgentID is empty for a person.
	AgentID string

	server *Server
	header http.Header
}

// Client returns a client that sends a key in x-api-key.
func (s *Server) Client(key string) *Client {
	client := &Client{Secret: key, server: s, header: http.Header{}}
	if key == "" {
		return client
	}
	return client.With("x-api-key", key)
}

// Session returns a client that sends a session's cookie.
func (s *Server) Session(token string) *Client {
	return (&Client{Secret: token, server: s, header: http.Header{}}).With("Cookie", wire.SessionCookie+"="+token)
}

// With returns a copy that also sends a header.
func (c *Client) With(name, value string) *Client {
	copied := *c
	copied.header = c.header.Clone()
	copied.header.Set(name, value)
	return &copied
}

// Open sends a request and leaves its body unread, as a stream needs. The path
// is whole, such as "/api/auth/me". A string or []byte body goes as it is, nil
// as none, url.Values or an Upload as a form, and anything else as JSON. It follows no redirect.
func (c *Client) Open(method, path string, body any) *http.Response {
	s := c.server
	s.T.Helper()
	var content []byte
	kind := "application/json"
	switch body := body.(type) {
	case nil:
	case url.Values:
		content, kind = []byte(body.Encode()), "application/x-www-form-urlencoded"
	case Upload:
		content, kind = body.encode(s)
	case string:
		content = []byte(body)
	case []byte:
		content = body
	default:
		var err error
		content, err = json.Marshal(body)
		s.must(err)
	}
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.URL+path, bytes.NewReader(content))
	s.must(err)
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", kind)
	response, err := s.web.Client().Do(request)
	s.must(err)
	return response
}

// Upload is a form with one file.
type Upload struct {
	Field, Name string
	Content     []byte
	Values      url.Values
}

func (u Upload) encode(s *Server) (content []byte, kind string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name := range u.Values {
		s.must(form.WriteField(name, u.Values.Get(name)))
	}
	file, err := form.CreateFormFile(u.Field, u.Name)
	s.must(err)
	_, err = file.Write(u.Content)
	s.must(err)
	s.must(form.Close())
	return body.Bytes(), form.FormDataContentType()
}

// Do is Open with the body read.
func (c *Client) Do(method, path string, body any) *Reply {
	c.server.T.Helper()
	response := c.Open(method, path, body)
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, err := io.ReadAll(response.Body)
	c.server.must(err)
	reply := &Reply{Status: response.StatusCode, Header: response.Header, Text: string(text), t: c.server.T, asked: method + " " + path}
	_ = json.Unmarshal(text, &reply.JSON) // not every reply is JSON
	return reply
}

// Tool calls a tool over /mcp with a bare tools/call, and returns its envelope:
// "success", and "data" or "error". With no envelope, it returns the HTTP reply.
func (c *Client) Tool(name string, arguments M) *Reply {
	c.server.T.Helper()
	reply := c.With("Accept", "application/json, text/event-stream").
		Do("POST", "/mcp", M{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": M{"name": name, "arguments": arguments}})
	reply.asked = name
	if envelope, ok := reply.Get("result.content.0.text").(string); ok {
		reply.Text, reply.JSON = envelope, nil
		c.server.must(json.Unmarshal([]byte(envelope), &reply.JSON))
	}
	return reply
}

// MustTool is Tool for a call that must succeed. It returns the envelope's data.
func (c *Client) MustTool(name string, arguments M) *Reply {
	c.server.T.Helper()
	reply := c.Tool(name, arguments)
	if reply.Get("success") != true {
		reply.t.Fatalf("%s failed: %d %s", name, reply.Status, reply.Text)
	}
	reply.JSON = reply.Get("data")
	return reply
}

// Reply is a response, or a tool's result.
type Reply struct {
	Status int
	Header http.Header
	Text   string
	JSON   any

	t     *testing.T
	asked string
}

// Want ends the test unless the reply has that status.
func (r *Reply) Want(status int) *Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got %d, want %d: %s", r.asked, r.Status, status, r.Text)
	}
	return r
}

// Refused ends the test unless a tool failed, with an error that holds text.
func (r *Reply) Refused(text string) *Reply {
	r.t.Helper()
	if r.Get("success") == true || r.Get("error") == nil || !strings.Contains(r.Text, text) {
		r.t.Fatalf("%s: got %s, want a refusal with %q", r.asked, r.Text, text)
	}
	return r
}

// Is ends the test unless the value at a path prints as want does.
func (r *Reply) Is(path string, want any) *Reply {
	r.t.Helper()
	if got := r.Get(path); fmt.Sprint(got) != fmt.Sprint(want) {
		r.t.Fatalf("%s: %s is %v, want %v: %s", r.asked, path, got, want, r.Text)
	}
	return r
}

// Get returns the value at a path such as "intents.0.id", or nil. Numbers are float64.
func (r *Reply) Get(path string) any {
	value := r.JSON
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		list, _ := value.([]any)
		object, _ := value.(M)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			value = object[step]
		}
	}
	return value
}

// Str returns the string at a path, and ends the test if there is none.
func (r *Reply) Str(path string) string {
	r.t.Helper()
	text, ok := r.Get(path).(string)
	if !ok {
		r.t.Fatalf("%s: no string at %s: %s", r.asked, path, r.Text)
	}
	return text
}

// Len returns the length of the list at a path, and ends the test if there is none.
func (r *Reply) Len(path string) int {
	r.t.Helper()
	list, ok := r.Get(path).([]any)
	if !ok {
		r.t.Fatalf("%s: no list at %s: %s", r.asked, path, r.Text)
	}
	return len(list)
}
