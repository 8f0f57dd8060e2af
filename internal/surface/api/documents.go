package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"strings"
	"unicode/utf16"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/workspace/document"
)

type (
	importRequest struct {
		Title      string              `query:"title" doc:"By default the file's own"`
		RoomID     string              `query:"roomId" maxLength:"100"`
		Binding    document.Binding    `query:"binding" enum:"working,result,memory"`
		Visibility document.Visibility `query:"visibility" enum:"internal,bureau,project,public"`
	}
	exportRequest struct {
		ID      string `path:"documentId"`
		Format  string `query:"format" maxLength:"20" doc:"text, markdown, docx, xlsx, html, json or pdf. By default markdown."`
		Version int64  `query:"version" minimum:"0"`
	}
	exportedFile struct {
		MediaType   string `header:"Content-Type"`
		Disposition string `header:"Content-Disposition"`
		Policy      string `header:"Content-Security-Policy"`
		Sniffing    string `header:"X-Content-Type-Options"`
		Caching     string `header:"Cache-Control"`
		Warnings    string `header:"Parley-Warnings" doc:"What the format could not carry, as a JSON array"`
		Body        []byte
	}
)

func (a *API) documentRoutes() {
	a.expose("GET /api/documents", "list_documents")
	a.expose("POST /api/documents", "create_document", created)
	a.expose("GET /api/documents/search", "search_documents")
	a.expose("GET /api/documents/{documentId}", "read_document")
	a.expose("PATCH /api/documents/{documentId}", "edit_document")
	a.expose("DELETE /api/documents/{documentId}", "delete_document")
	a.expose("PATCH /api/documents/{documentId}/access", "share_document")
	a.expose("PUT /api/documents/{documentId}/binding", "bind_document")
	a.expose("GET /api/documents/{documentId}/versions", "list_document_versions")
	a.expose("GET /api/documents/{documentId}/diff", "diff_document")
	a.expose("GET /api/documents/{documentId}/proposals", "list_document_proposals")
	a.expose("POST /api/documents/{documentId}/proposals/{proposalId}", "review_document_proposal")
	a.expose("GET /api/documents/{documentId}/export/check", "export_document")
	a.streamObject("GET /api/documents/{id}/stream", "Follow the changes to a document", a.as("read_document"),
		func(ctx context.Context, who access.Actor, id string) (acl.Object, error) {
			d, err := document.Get(ctx, a.Gate.DB.Read(), who, id, acl.Read)
			return d.Object(), err
		})
	route(a, "POST /api/documents/import", "Make a document of a file", a.as("create_document"), a.importDocument, takesFile("file"), created)
	route(a, "GET /api/documents/{documentId}/export", "Download a document as a file", a.as("read_document"), a.exportDocument, func(operation *huma.Operation) {
		operation.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: map[string]*huma.MediaType{"application/octet-stream": {}}}}
	})
}

func (a *API) importDocument(ctx context.Context, who access.Actor, in *importRequest) (*reply[document.Made], error) {
	form, err := a.uploaded(ctx, "file")
	if err != nil {
		return nil, err
	}
	field := form.values.Get
	draft := document.Draft{
		Title: cmp.Or(in.Title, field("title")), RoomID: cmp.Or(in.RoomID, field("roomId")),
		Binding: cmp.Or(in.Binding, document.Binding(field("binding"))), Visibility: cmp.Or(in.Visibility, document.Visibility(field("visibility"))),
	}
	if err := store.CheckText("The form", draft.Title+draft.RoomID); err != nil {
		return nil, err
	}
	return ok(a.Documents.Import(ctx, who, draft, form.name, form.content))
}

func (a *API) exportDocument(ctx context.Context, who access.Actor, in *exportRequest) (*exportedFile, error) {
	file, err := a.Documents.Export(ctx, who, in.ID, in.Format, in.Version)
	return &exportedFile{
		MediaType: file.MediaType, Disposition: mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}),
		Policy: "sandbox; default-src 'none'", Sniffing: "nosniff", Caching: "no-store", Warnings: warningsHeader(file.Warnings), Body: file.Data,
	}, err
}

// warningsHeader writes warnings as JSON in ASCII, and no more of them than a proxy passes on.
func warningsHeader(warnings []string) string {
	const most = 2 << 10
	if len(warnings) == 0 {
		return ""
	}
	var header strings.Builder
	header.WriteByte('[')
	for i, warning := range warnings {
		item := asciiJSON(warning)
		if i > 0 {
			header.WriteByte(',')
		}
		if header.Len()+len(item) > most {
			header.WriteString(asciiJSON(fmt.Sprintf("%d more: see /export/check.", len(warnings)-i)))
			break
		}
		header.WriteString(item)
	}
	return header.String() + "]"
}

func asciiJSON(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(quoted))) {
		if unit < 0x7F {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return string(ascii)
}
