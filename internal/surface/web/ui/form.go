package ui

import (
	"context"
	"io"
	"slices"

	"github.com/a-h/templ"
)

// PageField is the hidden field in which a form names the page that it is on.
const PageField = "_page"

// Field describes one input. After a refusal it shows what was typed instead of Value.
type Field struct {
	Name, Label, Hint, Value, Placeholder string
	// Type is that of an input; text if empty.
	Type, Autocomplete string
	Max, Rows          int
	Required           bool
	// Unseen keeps the label for screen readers alone.
	Unseen bool
	Attrs  templ.Attributes
}

// Option is one thing to choose.
type Option struct{ Value, Label, Hint string }

type failureKey struct{}

// Form posts its children to action, which must be a page's only form with fields that goes there.
func Form(action string, attrs ...templ.Attributes) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var message string
		if failed := sceneOf(ctx).Failed; failed != nil && failed.Action == action && !failed.Shown {
			failed.Shown, message = true, failed.Message
			ctx = context.WithValue(ctx, failureKey{}, failed)
		}
		all := templ.Attributes{}
		for _, some := range attrs {
			for name, value := range some {
				all[name] = value
			}
		}
		if all["data-quiet"] == true {
			all["hx-post"], all["hx-swap"], all["hx-sync"] = action, "none", "this:queue all"
		}
		return form(action, message, all).Render(ctx, w)
	})
}

// Attributes for a Form.
var (
	// Quiet sends it without leaving the page, whose Live parts then change. Success empties it.
	Quiet = templ.Attributes{"data-quiet": true}
	// Upload lets it carry files.
	Upload = templ.Attributes{"enctype": "multipart/form-data"}
	// Inline lays it out in a row.
	Inline = templ.Attributes{"class": "row"}
)

// Confirm asks a question before a Form is sent.
func Confirm(question string) templ.Attributes { return templ.Attributes{"data-confirm": question} }

func (f Field) value(ctx context.Context) string {
	if failed, ok := ctx.Value(failureKey{}).(*Failure); ok && f.Type != "password" {
		return failed.Values.Get(f.Name)
	}
	return f.Value
}

func chosen(ctx context.Context, name, value string, otherwise bool) bool {
	if failed, ok := ctx.Value(failureKey{}).(*Failure); ok {
		return slices.Contains(failed.Values[name], value)
	}
	return otherwise
}

func (f Field) attributes() templ.Attributes {
	all := templ.Attributes{"name": f.Name, "required": f.Required}
	for name, value := range map[string]string{"placeholder": f.Placeholder, "autocomplete": f.Autocomplete} {
		if value != "" {
			all[name] = value
		}
	}
	if f.Max > 0 {
		all["maxlength"] = f.Max
	}
	for name, value := range f.Attrs {
		all[name] = value
	}
	return all
}
