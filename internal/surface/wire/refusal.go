package wire

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"strconv"

	"parley/internal/core/fault"
	"parley/internal/core/store"
)

var statuses = map[fault.Code]int{
	fault.Invalid: http.StatusBadRequest, fault.Unauthorized: http.StatusUnauthorized, fault.Forbidden: http.StatusForbidden,
	fault.NotFound: http.StatusNotFound, fault.Conflict: http.StatusConflict, fault.Gone: http.StatusGone,
	fault.Throttled: http.StatusTooManyRequests, fault.Unavailable: http.StatusServiceUnavailable,
}

// Refusal is an error as a client sees it.
type Refusal struct {
	Status  int            `json:"-"`
	Message string         `json:"error"`
	Extra   map[string]any `json:"-"`
	Cause   error          `json:"-"`
}

// Refuse shows a fault.Error as it is, and an outage of the store as one. Any other error is logged and hidden.
func Refuse(ctx context.Context, log *slog.Logger, err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return &Refusal{statuses[known.Code], known.Message, known.Extra, known}
	}
	if outage := store.Outage(err); outage != nil {
		log.WarnContext(ctx, "a request failed for want of the database", "error", err)
		return Refuse(ctx, log, outage)
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "a request failed", "error", err)
	}
	return &Refusal{Status: http.StatusInternalServerError, Message: "Something went wrong on the server. Try again."}
}

func (r *Refusal) Error() string  { return r.Message }
func (r *Refusal) GetStatus() int { return r.Status }

// GetHeaders returns the headers that go with the refusal.
func (r *Refusal) GetHeaders() http.Header {
	if wait, ok := r.Extra["retryAfterSec"].(int); ok {
		return http.Header{"Retry-After": {strconv.Itoa(wait)}}
	}
	return nil
}

func (r *Refusal) body() map[string]any {
	body := map[string]any{"error": r.Message}
	maps.Copy(body, r.Extra)
	return body
}

func (r *Refusal) MarshalJSON() ([]byte, error) { return json.Marshal(r.body()) }

// Write sends the refusal as a whole response.
func (r *Refusal) Write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.GetHeaders())
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_ = json.NewEncoder(w).Encode(r) // the client has gone
}
