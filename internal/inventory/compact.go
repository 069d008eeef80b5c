package inventory

import (
	"reflect"
	"strings"
)

// Compact replaces the answers to some questions with copies that lie side by side and share their strings.
// The originals were made among the garbage of AWS's replies, where each keeps a mostly empty page of the heap in use.
func (l Live) Compact(questions []Question) {
	c := copier{strings: make(map[string]string, len(questions)), pointers: map[any]reflect.Value{}}
	for _, q := range questions {
		c.strings[q.Key] = q.Key
	}
	for _, q := range questions {
		if answer := l.Get(q); answer.value != nil {
			value := reflect.New(reflect.TypeOf(answer.value)).Elem()
			value.Set(reflect.ValueOf(answer.value))
			c.detach(value)
			answer.value = value.Interface()
			l.Put(q, answer)
		}
	}
}

// copier holds the copies that have been made, by their originals.
type copier struct {
	strings  map[string]string
	pointers map[any]reflect.Value
}

// detach makes a value refer to copies of all that it refers to through exported fields.
func (c copier) detach(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			c.detach(v.Field(i))
		}
	case kind == reflect.String:
		held, found := c.strings[v.String()]
		if !found {
			held = strings.Clone(v.String())
			c.strings[held] = held
		}
		v.SetString(held)
	case kind == reflect.Slice && !v.IsNil():
		list := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(list, v)
		for i := range list.Len() {
			c.detach(list.Index(i))
		}
		v.Set(list)
	case kind == reflect.Pointer && !v.IsNil():
		held, found := c.pointers[v.Interface()]
		if !found {
			held = reflect.New(v.Type().Elem())
			held.Elem().Set(v.Elem())
			c.detach(held.Elem())
			c.pointers[v.Interface()] = held
		}
		v.Set(held)
	}
}
