package wire

import (
	"io"
	"net/http"
	"time"
)

// Heartbeat is how often a quiet stream sends a comment, and how long a client has to take one.
const Heartbeat = 15 * time.Second

// Stream starts server-sent events. Send writes one, and reports whether the client took it.
func Stream(w http.ResponseWriter) (send func(event string) bool) {
	control := http.NewResponseController(w)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	return func(event string) bool {
		_ = control.SetWriteDeadline(time.Now().Add(Heartbeat)) // not every writer has one
		defer control.SetWriteDeadline(time.Time{})             //nolint:errcheck // likewise
		_, err := io.WriteString(w, event+"\n\n")
		return err == nil && control.Flush() == nil
	}
}
