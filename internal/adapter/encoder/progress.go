package encoder

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// quietBytes is the size below which a download is not worth mentioning.
const quietBytes = 1 << 20

func megabytes(size int64) int64 { return (size + 500_000) / 1_000_000 }

// showProgress returns a writer for the downloaded bytes, and a function to
// call when they end. A terminal gets a bar, and a log gets two lines.
func showProgress(w io.Writer, name string, size int64) (received io.Writer, finish func(ok bool)) {
	if size < quietBytes {
		return io.Discard, func(bool) {}
	}
	_, _ = fmt.Fprintf(w, "Downloading the sentence encoder %s (%d MB). This happens once.\n", name, megabytes(size))
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return io.Discard, func(ok bool) {
			if ok {
				_, _ = fmt.Fprintf(w, "Downloaded %s.\n", name)
			}
		}
	}
	bar := progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(w),
		progressbar.OptionShowBytes(true),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
	)
	return barWriter{bar}, func(bool) { _, _ = fmt.Fprintln(w) }
}

// barWriter keeps a fault in drawing the bar from failing the download.
type barWriter struct{ bar *progressbar.ProgressBar }

func (b barWriter) Write(p []byte) (int, error) {
	_ = b.bar.Add(len(p))
	return len(p), nil
}
