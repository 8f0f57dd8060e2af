package site

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/surface/web/ui"
	"parley/internal/surface/wire"
)

// Visit is one request, and its context.
type Visit struct {
	context.Context
	Site *Site
	W    http.ResponseWriter
	R    *http.Request
	// Who and Me are zero on a public page if nobody is signed in.
	Who access.Actor
	Me  account.User
}

// Path returns a wildcard of the route's pattern.
func (v *Visit) Path(name string) string { return v.R.PathValue(name) }

// Query returns a parameter of the address.
func (v *Visit) Query(name string) string { return strings.TrimSpace(v.R.URL.Query().Get(name)) }

// Text returns a form's field, trimmed.
func (v *Visit) Text(name string) string { return strings.TrimSpace(v.Raw(name)) }

// Raw returns a form's field as it was typed, as a password must be.
func (v *Visit) Raw(name string) string { return v.R.PostForm.Get(name) }

// All returns the values of the checkboxes of one name.
func (v *Visit) All(name string) []string { return v.R.PostForm[name] }

// On reports whether a checkbox is ticked.
func (v *Visit) On(name string) bool { return v.Raw(name) != "" }

// Number returns a form's whole number. The label names it in a refusal.
func (v *Visit) Number(name, label string, least, most int) (int, error) {
	n, err := strconv.Atoi(v.Text(name))
	if err != nil || n < least || n > most {
		return 0, fault.New(fault.Invalid, "%s must be a whole number from %d to %d.", label, least, most)
	}
	return n, nil
}

// File returns the name and the content of an uploaded file.
func (v *Visit) File(name string) (string, []byte, error) {
	called, content, err := wire.Uploaded(v.R, name)
	if errors.Is(err, http.ErrMissingFile) {
		return "", nil, fault.New(fault.Invalid, "Choose a file first.")
	}
	return strings.ToValidUTF8(strings.ReplaceAll(called, "\x00", ""), "?"), content, err
}

// Paging reads which page of a list is wanted from a query parameter.
func (v *Visit) Paging(key string, size int) ui.Paging {
	const last = 1_000_000
	number, _ := strconv.Atoi(v.Query(key)) // anything else means the first
	return ui.Paging{Key: key, Number: min(max(number, 1), last), Size: size}
}

// Call runs a tool as the visitor, and checks the arguments as it would any
// client's. Out, unless nil, takes the result by way of its JSON.
func (v *Visit) Call(name string, arguments map[string]any, out any) error {
	var plain map[string]any
	if err := recast(arguments, &plain); err != nil {
		return err
	}
	result, err := v.Site.Gate.Call(v, v.Who, name, plain)
	if err != nil || out == nil {
		return err
	}
	return recast(result, out)
}

func recast(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

// Invoke is Call on a skill's own types.
func Invoke[Out, In any](v *Visit, name string, in In) (out Out, err error) {
	if err := Valid(in); err != nil {
		return out, err
	}
	return skill.Invoke[Out](v, v.Site.Gate, v.Who, name, in)
}

// Permits holds the visitor to a further guard, where a route does more than its own guard's job.
func (v *Visit) Permits(guard skill.Definition) error { return v.Site.Gate.Permits(v, v.Who, guard) }

// Write runs a transaction, for the services that take one.
func (v *Visit) Write(change func(*store.Tx) error) error { return v.Site.Gate.DB.Write(v, change) }

// Valid holds a service's input to its type's tags. Services count on that having been done.
func Valid[In any](in In) error {
	var plain map[string]any
	if err := recast(in, &plain); err != nil {
		return err
	}
	return skill.Check[In](plain)
}

func (v *Visit) readForm() (err error) {
	limit := v.Site.Limits.RequestBytes
	kind, _, _ := mime.ParseMediaType(v.R.Header.Get("Content-Type"))
	if kind == "multipart/form-data" && v.Who.Kind != "" {
		limit = v.Site.Limits.UploadBytes
		err = wire.ReadUpload(v.W, v.R, limit)
	} else {
		err = wire.ReadForm(v.W, v.R, limit)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.Invalid, "That is too large. This server takes at most %.3g MB at once.", float64(limit)/(1<<20))
	} else if busy, ok := errors.AsType[*wire.Refusal](err); ok {
		return busy
	} else if err != nil {
		return fault.New(fault.Invalid, "The form did not arrive whole. Send it again.")
	}
	var size int64
	for _, values := range v.R.PostForm {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n")
			if store.CheckText("", value) != nil {
				values[i] = strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", ""), "")
				err = fault.New(fault.Invalid, "The text held characters that cannot be stored, which are now taken out. Send it again.")
			}
			size += int64(len(value))
		}
	}
	if size > v.Site.Limits.RequestBytes {
		return fault.New(fault.Invalid, "A form's text can be at most %d bytes.", v.Site.Limits.RequestBytes)
	}
	return err
}

// Quiet reports whether a page's script sent the request.
func (v *Visit) Quiet() bool { return v.R.Header.Get("HX-Request") != "" }
