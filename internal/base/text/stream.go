package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nofudge/nofudge/internal/base/limit"
)

// Decode reads r as UTF-8. It drops a byte order mark, and converts UTF-16 with or without one.
func Decode(r io.Reader) io.Reader {
	in := bufio.NewReaderSize(r, 64<<10)
	head, _ := in.Peek(4)
	order := unicode.LittleEndian
	switch start := string(head); {
	case strings.HasPrefix(start, "\xef\xbb\xbf"):
		_, _ = in.Discard(3)
		return in
	case strings.HasPrefix(start, "\xff\xfe"), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
	case strings.HasPrefix(start, "\xfe\xff"), len(head) == 4 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		order = unicode.BigEndian
	default:
		return in
	}
	return transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}

// EachLine calls visit with every line of r, without its line ending. A line of more than limit
// bytes is cut there, so that memory stays bounded. The slice is valid only during the call.
func EachLine(r io.Reader, limit int, visit func(line []byte)) error {
	in := bufio.NewReaderSize(r, 64<<10)
	var long []byte
	for {
		chunk, err := in.ReadSlice('\n')
		if full := errors.Is(err, bufio.ErrBufferFull); full || len(long) > 0 {
			long = append(long, chunk[:min(len(chunk), limit-len(long))]...)
			if full {
				continue
			}
			chunk, long = long, long[:0]
		}
		if len(chunk) > 0 {
			for _, end := range [2]byte{'\n', '\r'} {
				if n := len(chunk); n > 0 && chunk[n-1] == end {
					chunk = chunk[:n-1]
				}
			}
			visit(chunk[:min(len(chunk), limit)])
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Ends is a writer that keeps the first and the last Size bytes of a stream.
type Ends struct {
	Size       int
	head, tail []byte
	dropped    int
}

func (e *Ends) Write(p []byte) (int, error) {
	room := min(len(p), e.Size-len(e.head))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if extra := len(e.tail) - e.Size; extra > e.Size {
		e.dropped += extra
		e.tail = append(e.tail[:0], e.tail[extra:]...)
	}
	return len(p), nil
}

// Add appends s to the stream.
func (e *Ends) Add(s string) { _, _ = e.Write([]byte(s)) }

func (e *Ends) String() string {
	if e.dropped == 0 {
		return string(e.head) + string(e.tail)
	}
	return fmt.Sprintf("%s\n… %d bytes left out …\n%s", e.head, e.dropped, e.tail)
}

// Shared is a writer that several streams may write to at once.
type Shared struct {
	mutex sync.Mutex
	To    io.Writer
}

func (w *Shared) Write(p []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.To.Write(p)
}

// ReadFile returns a file of settings or notes as UTF-8 with LF, or "" if it cannot be read.
func ReadFile(name string) string {
	content, _ := ReadWithinLimit(name)
	return content
}

// ReadWithinLimit is ReadFile, with an error for a file that is too large.
func ReadWithinLimit(name string) (string, error) {
	data, err := limit.ReadFile(name, limit.Settings)
	if limit.Passed(err) {
		return "", err
	}
	data, _ = io.ReadAll(Decode(bytes.NewReader(data))) // memory can be read
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil
}
