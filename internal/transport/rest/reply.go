package rest

import (
	"cmp"
	"log/slog"
	"mime"
	"net/http"
	"strconv"

	"errand/internal/core/op"
)

var (
	jsonType = []string{"application/json"}
	noStore  = []string{"no-store"}
)

// WriteJSON sends an encoded reply.
func WriteJSON(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"], header["Cache-Control"], header["Content-Length"] = jsonType, noStore, []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

// WriteError sends the error envelope.
func WriteError(w http.ResponseWriter, e *op.Error) { WriteErrorAs(w, e.Code.Status(), e) }

// SetRetryAfter says when to come back, if e does. It may be nil.
func SetRetryAfter(w http.ResponseWriter, e *op.Error) {
	if e != nil && e.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(e.RetryAfter.Seconds())))
	}
}

// WriteErrorAs is WriteError where HTTP has a more exact status than the code's.
func WriteErrorAs(w http.ResponseWriter, status int, e *op.Error) {
	SetRetryAfter(w, e)
	if e.Code == op.CodeUnauthorized && w.Header().Get("WWW-Authenticate") == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body, _ := op.Marshal(map[string]*op.Error{"error": e}) // its details are encoded already
	WriteJSON(w, status, append(body, '\n'))
}

// WriteDownload streams a file.
func WriteDownload(w http.ResponseWriter, file *op.Download) {
	w.Header().Set("Content-Type", file.ContentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header()["Cache-Control"] = noStore
	if file.Filename != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Filename}))
	}
	if err := file.Write(w); err != nil {
		slog.Warn("a download broke off", "request_id", w.Header().Get(RequestIDHeader), "error", err)
		panic(http.ErrAbortHandler) // breaking the connection is the only way left to say that the file is not whole
	}
}

func writeResult(w http.ResponseWriter, o *op.Op, out any) error {
	status := cmp.Or(o.Status, http.StatusOK)
	if coder, ok := out.(op.StatusCoder); ok {
		status = cmp.Or(coder.StatusCode(), status)
	}
	if status == http.StatusNoContent {
		w.WriteHeader(status)
		return nil
	}
	body, err := op.Marshal(out)
	if err == nil {
		WriteJSON(w, status, append(body, '\n'))
	}
	return err
}
