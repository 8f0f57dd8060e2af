package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/fault"
)

const uploadKey = "upload"

// takesFile is the option for a route whose body is a multipart form, which it reads with uploaded.
func takesFile(field string) func(*huma.Operation) {
	return func(operation *huma.Operation) {
		form := &huma.RequestBody{Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: &huma.Schema{
			Type: huma.TypeObject, Required: []string{field}, Properties: map[string]*huma.Schema{field: {Type: huma.TypeString, Format: "binary"}},
		}}}}
		operation.Metadata = map[string]any{uploadKey: form}
	}
}

// upload is a form's file, and its other fields.
type upload struct {
	name    string
	content []byte
	values  url.Values
}

// uploaded reads the request's form, whose file is in a field.
func (a *API) uploaded(ctx context.Context, field string) (upload, error) {
	r := requestOf(ctx)
	r.Body = http.MaxBytesReader(nil, r.Body, a.Limits.UploadBytes)
	form, err := readForm(r, field)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return form, fault.New(fault.Invalid, "An upload can be at most %d bytes.", a.Limits.UploadBytes)
	} else if err != nil {
		return form, fault.New(fault.Invalid, "Send a multipart form with the file in its field %q.", field)
	}
	return form, nil
}

func readForm(r *http.Request, field string) (upload, error) {
	form := upload{values: url.Values{}}
	parts, err := r.MultipartReader()
	if err != nil {
		return form, err
	}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && form.content != nil {
			return form, nil
		} else if err != nil {
			return form, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return form, err
		} else if part.FormName() != field {
			form.values.Set(part.FormName(), string(content))
		} else if form.content == nil {
			form.name, form.content = part.FileName(), content
		}
	}
}
