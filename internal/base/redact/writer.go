package redact

import (
	"bytes"
	"io"
)

// Writer masks learned secrets in a stream, even when a write ends in the middle of one.
type Writer struct {
	to      io.Writer
	secrets [][]byte
	held    []byte
}

// Writer wraps to. Call Flush at the end of the stream.
func (m *Masker) Writer(to io.Writer) *Writer {
	w := &Writer{to: to}
	for _, value := range m.values {
		if isDistinct(value) {
			w.secrets = append(w.secrets, []byte(value))
		}
	}
	return w
}

func (w *Writer) Write(p []byte) (int, error) {
	if len(w.secrets) == 0 {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	data, keep := w.held, 0
	for _, secret := range w.secrets {
		if bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(Mask))
		}
	}
	for _, secret := range w.secrets {
		for n := min(len(secret)-1, len(data)); n > keep; n-- {
			if bytes.HasSuffix(data, secret[:n]) {
				keep = n
			}
		}
	}
	_, err := w.to.Write(data[:len(data)-keep])
	w.held = append(w.held[:0], data[len(data)-keep:]...)
	return len(p), err
}

// Flush writes what was held back in case it began a secret.
func (w *Writer) Flush() error {
	_, err := w.to.Write(w.held)
	w.held = nil
	return err
}
