package api

import (
	"bytes"
	"context"
	_ "embed" // for the page
	"encoding/json"
	"html/template"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/skill"
)

//go:embed docs.html
var docsPage string

var docs = template.Must(template.New("docs").Funcs(template.FuncMap{"whom": whom, "json": indented}).Parse(docsPage))

func (a *API) serverRoutes() {
	type health struct {
		Status    string    `json:"status"`
		Timestamp time.Time `json:"timestamp"`
		Service   string    `json:"service"`
	}
	route(a, "GET /health", "Say that the server has started", only(access.Public, "health"),
		func(context.Context, access.Actor, *struct{}) (*reply[health], error) {
			return ok(health{"ok", time.Now().UTC(), "parley"}, nil)
		})

	type page struct {
		ContentType string `header:"Content-Type"`
		Body        []byte
	}
	route(a, "GET /api/docs", "Show this reference, or with Accept: application/json the OpenAPI document", only(access.Public, "api_docs"),
		func(ctx context.Context, _ access.Actor, _ *struct{}) (*page, error) {
			if !strings.Contains(requestOf(ctx).Header.Get("Accept"), "text/html") {
				document, err := json.Marshal(a.huma.OpenAPI())
				return &page{"application/json", document}, err
			}
			var rendered bytes.Buffer
			err := docs.Execute(&rendered, a.reference())
			return &page{"text/html; charset=utf-8", rendered.Bytes()}, err
		}, func(operation *huma.Operation) { operation.Hidden = true })
}

type routeEntry struct {
	Route
	Summary string
}

func (a *API) reference() (reference struct {
	Routes []routeEntry
	Tools  []*skill.Skill
},
) {
	for _, r := range a.routes {
		if operation := a.operation(r.Pattern); operation != nil {
			reference.Routes = append(reference.Routes, routeEntry{r, operation.Summary})
		}
	}
	for _, s := range a.Gate.Skills() {
		if !s.Unlisted {
			reference.Tools = append(reference.Tools, s)
		}
	}
	return reference
}

// whom says in words who meets a need.
func whom(needs access.Need) string {
	if needs.Public {
		return "anyone"
	}
	var callers []string
	if needs.Browser {
		callers = append(callers, "a browser")
	}
	if needs.CLI {
		callers = append(callers, "a CLI key")
	}
	if needs.Agent && needs.Actions == 0 {
		callers = append(callers, "any agent")
	} else if needs.Agent {
		callers = append(callers, "an agent with "+strings.Join(needs.Actions.Names(), " or "))
	}
	return strings.Join(callers, ", ")
}

func indented(value any) (string, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return string(text), err
}
