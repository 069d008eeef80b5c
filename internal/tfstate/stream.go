package tfstate

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// stream walks JSON without building it. The first error sticks and ends every
// loop, so callers check it once, at the end.
type stream struct {
	dec *jsontext.Decoder
	err error
	// misshapen is set when a value had another kind than was asked for, and was skipped.
	misshapen bool
}

// open enters an object or array. It reports false for anything else.
func (s *stream) open(kind jsontext.Kind) bool {
	if s.err != nil {
		return false
	}
	if next := s.dec.PeekKind(); next != kind {
		s.misshapen = s.misshapen || next != 'n'
		s.skip()
		return false
	}
	_, s.err = s.dec.ReadToken()
	return s.err == nil
}

// more reports whether the open object or array goes on, and leaves it if not.
func (s *stream) more() bool {
	if s.err != nil {
		return false
	}
	if kind := s.dec.PeekKind(); kind != '}' && kind != ']' && kind != 0 {
		return true
	}
	_, s.err = s.dec.ReadToken()
	return false
}

// members yields each name of an object. The loop's body must consume the
// value, and the name lasts only until it does.
func (s *stream) members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for ok := s.open('{'); ok && s.more(); {
			if name := s.raw(); s.err != nil || !yield(unquote(name)) {
				return
			}
		}
	}
}

// elements yields each index of an array. The loop's body must consume the element.
func (s *stream) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		ok := s.open('[')
		for i := 0; ok && s.more(); i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// raw returns the next value as written. It lasts until the next read.
func (s *stream) raw() []byte {
	if s.err != nil {
		return nil
	}
	var value jsontext.Value
	value, s.err = s.dec.ReadValue()
	return value
}

// skip passes over a value of any size without holding it.
func (s *stream) skip() {
	if s.err == nil {
		s.err = s.dec.SkipValue()
	}
}

// text returns the next value if it is a string, number or boolean, else "".
func (s *stream) text() string { return string(scalar(s.raw())) }

func scalar(value []byte) []byte {
	if len(value) == 0 {
		return nil
	}
	switch value[0] {
	case '"':
		return unquote(value)
	case 'n', '{', '[':
		return nil
	}
	return value
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	// The only error left after ReadValue is invalid UTF-8, which is replaced.
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return text
}
