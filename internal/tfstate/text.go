package tfstate

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest state or plan that is read, in bytes.
const MaxSize = 512 << 20

// ErrTooLarge refuses input past MaxSize. It matches the errors for the other limits on size too.
var ErrTooLarge error = tooLarge("it is larger than the limit of 512 MiB")

type tooLarge string

func (e tooLarge) Error() string      { return string(e) }
func (tooLarge) Is(target error) bool { return target == ErrTooLarge }

var errTooDeep = errors.New("its JSON is nested deeper than the limit of 10,000 levels")

// ReadError is a failure of the reader, as against a fault in what it delivered.
type ReadError struct{ Err error }

func (e *ReadError) Error() string { return "reading it failed: " + e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// lenient skips checks that cost time and that Terraform does not make either.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// newDecoder reads JSON in UTF-8 or, given a byte-order mark, UTF-16, up to MaxSize.
func newDecoder(r io.Reader) *jsontext.Decoder {
	return jsonDecoder(buffered(r), unlimited, nothingKept)
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(&boundedReader{r: r}, 32<<10) }

func jsonDecoder(raw *bufio.Reader, room Room, kept func() int) *jsontext.Decoder {
	// No byte-order mark starts with an ASCII byte, and plain UTF-8 is spared the transformer's copies.
	if first, _ := raw.Peek(1); len(first) == 1 && first[0] < utf8.RuneSelf {
		return windowedDecoder(raw, room, kept)
	}
	return windowedDecoder(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), room, kept)
}

func isGzip(raw *bufio.Reader) bool {
	start, _ := raw.Peek(2)
	return string(start) == "\x1f\x8b"
}

// explainGzip looks at the start of what is compressed, to tell a state from an archive of something else.
func explainGzip(raw io.Reader) error {
	if unzipped, err := gzip.NewReader(raw); err == nil {
		if _, err := newStateDecoder().decode(newDecoder(io.LimitReader(unzipped, 4<<10))); errors.Is(err, ErrNotState) {
			return notState("it is compressed with gzip, and holds no Terraform state")
		}
	}
	return errors.New("it is compressed with gzip; audit it as in `gunzip < FILE | enidrift --state -`")
}

type boundedReader struct {
	r    io.Reader
	read int64
	// err sticks, since a peek at the input discards the error that it meets.
	err error
}

func (b *boundedReader) Read(p []byte) (n int, _ error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.r.Read(p)
	if b.read += int64(n); b.read > MaxSize {
		n, b.err = 0, ErrTooLarge
	} else if b.err != nil && !errors.Is(b.err, io.EOF) {
		b.err = &ReadError{b.err}
	}
	return n, b.err
}

// explain names the cause of a decoding error. The decoder's own messages quote
// the input, which may be secret, so none of their text is passed on.
func explain(err error) error {
	var read *ReadError
	var limit tooLarge
	var syntax *jsontext.SyntacticError
	switch {
	case errors.As(err, &read):
		return read
	case errors.As(err, &limit):
		return limit
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("it is truncated: the JSON ends early")
	case !errors.As(err, &syntax):
		return errors.New("its JSON does not have the shape that Terraform writes")
	case syntax.Err != nil && strings.Contains(syntax.Err.Error(), "max depth"):
		return errTooDeep
	}
	return fmt.Errorf("it is not valid JSON (near byte %d)", syntax.ByteOffset)
}
