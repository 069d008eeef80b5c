package tfstate

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxValueSize bounds one value with the white space before it, all of which the decoder holds in memory.
	maxValueSize = 64 << 20
	// maxEncryptedSize bounds an encrypted state, which takes two and a half times its size.
	maxEncryptedSize = 144 << 20
	// maxKept bounds the estimate of what a decoder has kept of a state, and instanceWeight is that for one instance or reference.
	maxKept        = 128 << 20
	instanceWeight = 400
	// identityWeight is the estimate for an instance of which only a hash is kept.
	identityWeight = 16
	// freeRoom is how much a decoder holds without asking for room.
	freeRoom = 512 << 10
)

var (
	errValueTooLarge     = tooLarge(fmt.Sprintf("it has a single value or a run of white space that is larger than the limit of %d MiB", maxValueSize>>20))
	errKeepsTooMuch      = tooLarge(fmt.Sprintf("its resources take more than the limit of %d MiB of memory; split the state", maxKept>>20))
	errEncryptedTooLarge = tooLarge(fmt.Sprintf("it is encrypted, and larger than the limit of %d MiB for that; "+
		"audit a decrypted copy, as in `tofu state pull | enidrift --state -`", maxEncryptedSize>>20))
)

// Room is asked before a decoder holds more of its input in memory, up to size
// bytes in all. Its error ends the decoding, as the cause in a *ReadError.
type Room func(size int64) error

func unlimited(int64) error { return nil }

func nothingKept() int { return 0 }

// window feeds a JSON decoder, and bounds what that has read but not yet consumed, and what its user has kept.
type window struct {
	input         io.Reader
	dec           *jsontext.Decoder
	room          Room
	kept          func() int
	read, granted int64
	// err sticks, since a peek at the input discards the error that it meets.
	err error
}

func windowedDecoder(input io.Reader, room Room, kept func() int) *jsontext.Decoder {
	w := &window{input: input, room: room, kept: kept, granted: freeRoom}
	w.dec = jsontext.NewDecoder(w, lenient...)
	return w.dec
}

func (w *window) Read(p []byte) (int, error) {
	switch held, kept := w.read-w.dec.InputOffset(), int64(w.kept()); {
	case w.err != nil:
	case held >= maxValueSize:
		w.err = errValueTooLarge
	case kept >= maxKept:
		w.err = errKeepsTooMuch
	// Held input costs up to four times its size, as the decoder's buffer doubles.
	case held+kept/4 >= w.granted:
		w.granted *= 4
		if err := w.room(w.granted); err != nil {
			w.err = &ReadError{err}
		}
	}
	if w.err != nil {
		return 0, w.err
	}
	// The decoder offers all of its buffer, and would be given more than it asked room for.
	n, err := w.input.Read(p[:min(len(p), freeRoom/4)])
	w.read += int64(n)
	return n, err
}
