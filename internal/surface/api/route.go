package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/surface/wire"
)

// as returns the definition of a skill, to guard a route that does the same job.
// If the skill changes anything, the route must run it with skill.Invoke.
func (a *API) as(name string) skill.Definition { return a.Gate.Skill(name).Definition }

// only guards a route that is no skill: one that reads, or that no agent may call.
func only(needs access.Need, name string) skill.Definition {
	return skill.Definition{Name: name, Needs: needs}
}

// reply is a response of status 200 with a JSON body.
type reply[T any] struct{ Body T }

func ok[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

type success struct {
	Success bool `json:"success"`
}

type (
	callerKey  struct{}
	requestKey struct{}
)

// requestOf returns the request that a handler serves.
func requestOf(ctx context.Context) *http.Request { return ctx.Value(requestKey{}).(*http.Request) }

// route is the only way to add a route, so that each passes the gate, and does
// so before its input is looked at. In and Out are as huma takes them.
func route[In, Out any](a *API, pattern, summary string, guard skill.Definition,
	handle func(context.Context, access.Actor, *In) (*Out, error), options ...func(*huma.Operation),
) {
	method, path, _ := strings.Cut(pattern, " ")
	operation := huma.Operation{
		OperationID: huma.GenerateOperationID(method, path, struct{}{}), Method: method, Path: path, Summary: summary,
		Tags: []string{strings.Split(strings.TrimPrefix(path, "/api")+"/", "/")[1]}, MaxBodyBytes: -1,
		Middlewares: huma.Middlewares{func(c huma.Context, next func(huma.Context)) {
			r, w := humago.Unwrap(c)
			who, refusal := a.admit(r, guard)
			if refusal == nil && c.Operation().Metadata[uploadKey] == nil {
				refusal = a.readyBody(w, r)
			} else if refusal == nil {
				refusal = a.readyUpload(w, r)
			}
			if refusal != nil {
				refusal.Write(w)
				return
			}
			next(huma.WithValue(huma.WithValue(c, callerKey{}, who), requestKey{}, r))
		}},
	}
	if !guard.Needs.Public {
		operation.Security = []map[string][]string{{"key": {}}, {"session": {}}}
	}
	for _, option := range options {
		option(&operation)
	}
	a.routes = append(a.routes, Route{pattern, guard})
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, ctx.Value(callerKey{}).(access.Actor), in)
		if err != nil {
			return nil, wire.Refuse(ctx, a.Log, err)
		}
		return out, nil
	})
	if form, upload := operation.Metadata[uploadKey].(*huma.RequestBody); upload { // only now, or huma would read it as JSON
		a.operation(pattern).RequestBody = form
	}
}

// created is the option for a route that answers 201.
func created(operation *huma.Operation) { operation.DefaultStatus = http.StatusCreated }

// admit passes a request through the gate.
func (a *API) admit(r *http.Request, guard skill.Definition) (access.Actor, *wire.Refusal) {
	who, err := wire.Caller(a.App, r)
	if guard.Needs.Public && err != nil { // a stale cookie must not stop anyone signing in
		who, err = access.Actor{}, nil
	}
	if err == nil {
		err = a.Gate.Admit(r.Context(), who, guard)
	}
	if err != nil {
		return who, wire.Refuse(r.Context(), a.Log, err)
	}
	return who, nil
}

func (a *API) readyBody(w http.ResponseWriter, r *http.Request) *wire.Refusal {
	body, refusal := wire.ReadBody(a.App, w, r)
	if refusal == nil {
		body, refusal = wire.CleanJSON(body)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Set("Content-Type", "application/json")
	return refusal
}

// byID is the input of a route that has only an id in its path.
type byID struct {
	ID string `path:"id"`
}

// toID is the input of a route that has an id in its path, and a body.
type toID[T any] struct {
	ID   string `path:"id"`
	Body T
}

// operation returns a route's part of the OpenAPI document, or nil if it is hidden.
func (a *API) operation(pattern string) *huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	item := cmp.Or(a.huma.OpenAPI().Paths[path], &huma.PathItem{})
	return map[string]*huma.Operation{"GET": item.Get, "POST": item.Post, "PUT": item.Put, "PATCH": item.Patch, "DELETE": item.Delete}[method]
}

// transact runs a route's change in one transaction, and replies with what it returns.
func transact[T any](ctx context.Context, a *API, change func(*store.Tx) (T, error)) (*reply[T], error) {
	var body T
	err := a.Gate.DB.Write(ctx, func(tx *store.Tx) (err error) {
		body, err = change(tx)
		return err
	})
	return ok(body, err)
}
