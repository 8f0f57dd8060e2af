package api

import (
	"context"
	"errors"
	"io"
	"net/http"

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

// uploaded returns the name and the content of the file in a field of the request's form.
func (a *API) uploaded(ctx context.Context, field string) (string, []byte, error) {
	r := requestOf(ctx)
	r.Body = http.MaxBytesReader(nil, r.Body, a.Limits.UploadBytes)
	name, content, err := readPart(r, field)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", nil, fault.New(fault.Invalid, "An upload can be at most %d bytes.", a.Limits.UploadBytes)
	} else if err != nil {
		return "", nil, fault.New(fault.Invalid, "Send a multipart form with the file in its field %q.", field)
	}
	return name, content, nil
}

func readPart(r *http.Request, field string) (string, []byte, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return "", nil, err
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return "", nil, err
		} else if part.FormName() == field {
			content, err := io.ReadAll(part)
			return part.FileName(), content, err
		}
	}
}
