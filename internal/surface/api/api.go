// Package api is the REST API and the Tool API, in the shapes that Index
// Network's clients send and read.
package api

import (
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"parley/internal/app"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/surface/wire"
)

// API serves everything under /api, and /health.
type API struct {
	*app.App
	huma   huma.API
	mux    *http.ServeMux
	routes []Route
}

// Route is a pattern such as "GET /api/intents/{id}", and what guards it.
type Route struct {
	Pattern string
	Guard   skill.Definition
}

func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, problems ...error) huma.StatusError {
		if status == http.StatusUnprocessableEntity {
			status, message = http.StatusBadRequest, "Bad request: "+skill.Problems(problems)+"."
		}
		return &wire.Refusal{Status: status, Message: message}
	}
}

// New returns the API of a running Parley.
func New(parley *app.App, version string) *API {
	config := huma.DefaultConfig("Parley", version)
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "/api/openapi", "", "", nil
	config.AllowAdditionalPropertiesByDefault = true
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"key":     {Type: "apiKey", In: "header", Name: "x-api-key"},
		"session": {Type: "http", Scheme: "bearer"},
	}
	a := &API{App: parley, mux: http.NewServeMux()}
	a.huma = humago.New(a.mux, config)
	a.serverRoutes()
	a.authRoutes()
	a.agentRoutes()
	a.runtimeRoutes()
	a.negotiationRoutes()
	a.toolRoutes()
	a.intentRoutes()
	a.questionRoutes()
	a.approvalRoutes()
	a.networkRoutes()
	a.opportunityRoutes()
	a.conversationRoutes()
	a.streamRoutes()
	a.userRoutes()
	a.chatRoutes()
	a.roomRoutes()
	a.dispatchRoutes()
	a.documentRoutes()
	a.auditRoutes()
	a.workshopRoutes()
	a.bureauRoutes()
	a.negotiatorRoutes()
	a.enrichmentRoutes()
	a.emblemRoutes()
	a.introducerRoutes()
	a.radarRoutes()
	a.contactRoutes()
	a.calendarRoutes()
	a.mailRoutes()
	a.internalRoutes()

	return a
}

// schemaName tells apart the types of one name in different packages.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, home := huma.DefaultSchemaNamer(t, hint), t.PkgPath()[strings.LastIndexByte(t.PkgPath(), '/')+1:]
	if home == "" || home == "api" {
		return name
	}
	return home + "." + name
}

// Routes returns every route.
func (a *API) Routes() []Route { return a.routes }

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if query, err := url.QueryUnescape(r.URL.RawQuery); err != nil || store.CheckText("", r.URL.Path+query) != nil {
		(&wire.Refusal{Status: http.StatusBadRequest, Message: "The address holds a NUL, or is not valid text."}).Write(w)
		return
	}
	if _, pattern := a.mux.Handler(r); pattern == "" {
		a.refuseUnrouted(w, r)
		return
	}
	a.mux.ServeHTTP(w, r)
}

func (a *API) refuseUnrouted(w http.ResponseWriter, r *http.Request) {
	allowed := slices.DeleteFunc([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, func(method string) bool {
		_, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host})
		return pattern == ""
	})
	if len(allowed) == 0 {
		(&wire.Refusal{Status: http.StatusNotFound, Message: "There is no such route. They are listed at /api/docs."}).Write(w)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	(&wire.Refusal{Status: http.StatusMethodNotAllowed, Message: "This route takes " + strings.Join(allowed, " or ") + "."}).Write(w)
}
