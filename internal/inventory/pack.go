package inventory

import (
	"bytes"
	"compress/flate"
	"encoding"
	"encoding/binary"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Packed is one state's records in about a third of their size. A collector keeps every state
// until it changes, beside the placed copy that an audit works on, so this form is what it keeps.
// It never leaves the process, and is never changed. The zero Packed holds no records.
type Packed struct {
	// text holds each distinct string once. Unpacked records point into it.
	text string
	// code holds, deflated, the number of strings, their lengths, the length of each list of Records, and then the records, field by field.
	code         []byte
	dependencies []*Dependencies
}

// Pack packs records. It panics for a field of a type that it has no encoding for, which a test rules out.
func Pack(r *Records) Packed {
	p := packer{stringIndex: map[string]int{"": 0}, dependencyIndex: map[*Dependencies]int{}}
	lists := reflect.ValueOf(r).Elem()
	for i := range lists.NumField() {
		p.number(lists.Field(i).Len())
	}
	for i := range lists.NumField() {
		p.elements(lists.Field(i))
	}
	head := binary.AppendUvarint(nil, uint64(len(p.strings)))
	for _, s := range p.strings {
		head = binary.AppendUvarint(head, uint64(len(s)))
	}
	return Packed{strings.Join(p.strings, ""), deflate(append(head, p.code...)), slices.Clone(p.dependencies)}
}

// deflaters are kept for reuse, since each is far larger than what it deflates.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed)
	return w
}}

// deflate cannot fail, since it writes to memory.
func deflate(code []byte) []byte {
	var out bytes.Buffer
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(&out)
	_, _ = w.Write(code)
	_ = w.Close()
	return bytes.Clone(out.Bytes())
}

// Join unpacks the records of several states into one value, and calls stamp for each record with its part's index.
func Join(parts []Packed, stamp func(part int, o *Origin)) Records {
	var all Records
	lists := reflect.ValueOf(&all).Elem()
	totals := make([]int, lists.NumField())
	u := unpacker{inflater: flate.NewReader(nil)}
	for _, part := range parts {
		for i, n := range u.open(part) {
			totals[i] += n
		}
	}
	for i, total := range totals {
		lists.Field(i).Set(reflect.MakeSlice(lists.Field(i).Type(), total, total))
	}
	filled := make([]int, len(totals))
	for index, part := range parts {
		for i, n := range u.open(part) {
			list, from := lists.Field(i), filled[i]
			for filled[i] < from+n {
				u.value(list.Index(filled[i]))
				filled[i]++
			}
			for record := range recordsIn(list, from, from+n) {
				stamp(index, record.Where())
			}
		}
	}
	return all
}

// Unpack returns a copy of the records that were packed.
func (p Packed) Unpack() *Records { return new(Join([]Packed{p}, func(int, *Origin) {})) }

var dependenciesType, originType = reflect.TypeFor[*Dependencies](), reflect.TypeFor[*Origin]()

// A pointer that is not nil is followed by its value, unless it is the last Origin again.
const valueFollows, sameOrigin = 1, 2

// isOpaque reports whether a struct is an address, a prefix or a Name, which have a binary form of their own.
func isOpaque(v reflect.Value) bool { return v.NumField() > 0 && !v.Field(0).CanSet() }

type packer struct {
	code []byte
	// A string's index counts from 1, since 0 is the empty string.
	strings         []string
	stringIndex     map[string]int
	dependencies    []*Dependencies
	dependencyIndex map[*Dependencies]int
	origin          *Origin
}

func (p *packer) number(n int) { p.code = binary.AppendUvarint(p.code, uint64(n)) } //nolint:gosec // A negative number wraps, and wraps back.

func (p *packer) elements(list reflect.Value) {
	for i := range list.Len() {
		p.value(list.Index(i))
	}
}

// value writes nil and false as 0.
func (p *packer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		p.number(indexIn(&p.strings, p.stringIndex, v.String()))
	case kind == reflect.Struct && isOpaque(v):
		// All of them always encode.
		form, _ := v.Addr().Interface().(encoding.BinaryMarshaler).MarshalBinary()
		p.number(len(form))
		p.code = append(p.code, form...)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			p.value(v.Field(i))
		}
	case v.IsZero():
		p.number(0)
	case kind == reflect.Bool:
		p.number(1)
	case v.CanInt():
		p.number(int(v.Int()))
	case v.CanUint():
		p.number(int(v.Uint())) //nolint:gosec // It wraps back.
	case kind == reflect.Slice:
		p.number(v.Len() + 1)
		p.elements(v)
	case v.Type() == dependenciesType:
		p.number(indexIn(&p.dependencies, p.dependencyIndex, v.Interface().(*Dependencies)))
	case v.Type() == originType && v.Interface() == p.origin:
		p.number(sameOrigin)
	case kind == reflect.Pointer:
		if origin, ok := v.Interface().(*Origin); ok {
			p.origin = origin
		}
		p.number(valueFollows)
		p.value(v.Elem())
	default:
		panic("inventory: records cannot hold a " + v.Type().String())
	}
}

// indexIn returns a value's place in a list, counted from 1, and adds it if it is new.
func indexIn[T comparable](list *[]T, index map[T]int, value T) int {
	i, found := index[value]
	if !found {
		*list = append(*list, value)
		i, index[value] = len(*list), len(*list)
	}
	return i
}

type unpacker struct {
	Packed
	strings []string
	lengths []int
	origin  *Origin
	// inflater serves every part, since it is larger than most of them.
	inflater io.Reader
}

// open starts on a part, and returns the length of each of its lists.
func (u *unpacker) open(part Packed) []int {
	u.Packed, u.strings, u.lengths = part, append(u.strings[:0], ""), u.lengths[:0]
	if len(u.code) == 0 {
		return nil
	}
	// It inflates, since it is what deflate returned.
	_ = u.inflater.(flate.Resetter).Reset(bytes.NewReader(u.code), nil)
	u.code, _ = io.ReadAll(u.inflater)
	for range u.number() {
		n := u.number()
		u.strings, u.text = append(u.strings, u.text[:n]), u.text[n:]
	}
	for range reflect.TypeFor[Records]().NumField() {
		u.lengths = append(u.lengths, u.number())
	}
	return u.lengths
}

func (u *unpacker) number() int {
	n, size := binary.Uvarint(u.code)
	u.code = u.code[size:]
	return int(n) //nolint:gosec // It was an int.
}

// value reads into a zero value.
func (u *unpacker) value(v reflect.Value) {
	kind := v.Kind()
	if kind == reflect.Struct && !isOpaque(v) {
		for i := range v.NumField() {
			u.value(v.Field(i))
		}
		return
	}
	switch n := u.number(); {
	case n == 0:
	case kind == reflect.String:
		v.SetString(u.strings[n])
	case kind == reflect.Struct:
		// It decodes, since it is what MarshalBinary returned.
		_ = v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(u.code[:n])
		u.code = u.code[n:]
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n)) //nolint:gosec // It was unsigned.
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n-1, n-1))
		for i := range n - 1 {
			u.value(v.Index(i))
		}
	case v.Type() == dependenciesType:
		v.Set(reflect.ValueOf(u.dependencies[n-1]))
	case n == sameOrigin:
		v.Set(reflect.ValueOf(u.origin))
	default:
		v.Set(reflect.New(v.Type().Elem()))
		u.value(v.Elem())
		if origin, ok := v.Interface().(*Origin); ok {
			u.origin = origin
		}
	}
}
