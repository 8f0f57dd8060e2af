package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"parley/internal/app"
	"parley/internal/core/skill"
)

// ReadBody reads a request's body, up to the server's limit.
func ReadBody(parley *app.App, w http.ResponseWriter, r *http.Request) ([]byte, *Refusal) {
	var body []byte
	err := within(w, time.Minute, func() (err error) {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, parley.Limits.RequestBytes))
		return err
	})
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &Refusal{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("A request can be at most %d bytes.", parley.Limits.RequestBytes)}
	} else if err != nil {
		return nil, &Refusal{Status: http.StatusBadRequest, Message: "The request's body broke off, or took more than a minute."}
	}
	const growth = 64 // of JSON such as [{},{},…] once it is parsed
	return body, makeRoom(r.Context(), growth*int64(len(body)))
}

// CleanJSON returns a body as a schema expects it: an object, empty if none was sent.
func CleanJSON(body []byte) ([]byte, *Refusal) {
	if len(bytes.TrimSpace(body)) == 0 {
		return []byte("{}"), nil
	}
	var object map[string]any
	if json.Unmarshal(body, &object) != nil || object == nil {
		return nil, &Refusal{Status: http.StatusBadRequest, Message: "The body is not a JSON object."}
	}
	if err := skill.Clean(object); err != nil {
		return nil, &Refusal{Status: http.StatusBadRequest, Message: err.Error()}
	}
	cleaned, _ := json.Marshal(object) // it came from JSON
	return cleaned, nil
}

// ReadForm parses a form of at most limit bytes into r.PostForm. Past it, the error is an *http.MaxBytesError.
func ReadForm(w http.ResponseWriter, r *http.Request, limit int64) error {
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return within(w, time.Minute, r.ParseForm)
}

// ReadUpload is ReadForm for a form with files. They wait on disk, so that a slow sender costs
// little memory, and are erased when the request ends. A busy server's error is a *Refusal.
func ReadUpload(w http.ResponseWriter, r *http.Request, limit int64) error {
	const inMemory = 1 << 20
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := within(w, 10*time.Minute, func() error { return r.ParseMultipartForm(inMemory) }); err != nil {
		return err
	}
	form := r.MultipartForm
	context.AfterFunc(r.Context(), func() { _ = form.RemoveAll() }) // nobody is left to tell
	var size int64
	for _, files := range form.File {
		for _, file := range files {
			size += file.Size
		}
	}
	const copies = 4
	if refusal := makeRoom(r.Context(), copies*size); refusal != nil {
		return refusal
	}
	return nil
}

// Uploaded returns the name and the content of a file that ReadUpload has read, or http.ErrMissingFile.
func Uploaded(r *http.Request, field string) (string, []byte, error) {
	if r.MultipartForm == nil {
		return "", nil, http.ErrMissingFile
	}
	file, header, err := r.FormFile(field)
	if err != nil {
		return "", nil, err
	}
	content := make([]byte, header.Size)
	_, err = io.ReadFull(file, content)
	return header.Filename, content, errors.Join(err, file.Close())
}

// within bounds the reading of a body, or a client that never ends one would keep what it has sent for good.
func within(w http.ResponseWriter, patience time.Duration, read func() error) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(patience)) // not every writer has one
	if err := read(); err != nil {
		return err
	}
	_ = control.SetReadDeadline(time.Time{}) // likewise
	return nil
}

// roomBytes is the memory that the large requests of this process share.
const roomBytes = 256 << 20

var room = semaphore.NewWeighted(roomBytes)

// makeRoom has large requests take turns, each until it ends. One that goes on to wait
// or to stream gives its turn up after a while, having long been parsed.
func makeRoom(ctx context.Context, bytes int64) *Refusal {
	const small, patience, longestTurn = 2 << 20, time.Minute, 30 * time.Second
	if bytes = min(bytes, roomBytes); bytes <= small {
		return nil
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	if room.Acquire(waiting, bytes) != nil {
		return &Refusal{
			Status: http.StatusServiceUnavailable, Message: "The server is busy with other large requests. Try again in 30 s.",
			Extra: map[string]any{"retryAfterSec": 30},
		}
	}
	turn, end := context.WithTimeout(ctx, longestTurn)
	context.AfterFunc(turn, func() {
		end()
		room.Release(bytes)
	})
	return nil
}
