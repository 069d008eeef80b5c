package inventory

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"testing"
)

// scribble fills every field, at any depth, with a value that is often nil, empty or zero. It fails for a type that Pack has no encoding for.
func scribble(t *testing.T, random *rand.Rand, v reflect.Value) {
	pick := func(values ...any) { v.Set(reflect.ValueOf(values[random.IntN(len(values))]).Convert(v.Type())) }
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[netip.Addr]():
		pick(netip.Addr{}, netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("::ffff:10.0.0.1"))
	case v.Type() == reflect.TypeFor[netip.Prefix]():
		pick(netip.Prefix{}, netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("2001:db8::/56"))
	case v.Type() == reflect.TypeFor[Name]():
		pick(Name{}, NameOf("id"), NameOf("a\x00\xffé"))
	case kind == reflect.String:
		pick("", "a\x00\xffé", fmt.Sprint(random.IntN(500)))
	case kind == reflect.Bool:
		pick(false, true)
	case v.CanInt():
		pick(0, -1, 65535)
	case v.CanUint():
		pick(0, 200)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			scribble(t, random, field)
		}
	case kind != reflect.Slice && kind != reflect.Pointer:
		t.Fatalf("teach Pack about %s", v.Type())
	case random.IntN(4) == 0:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		scribble(t, random, v.Elem())
	default:
		n := random.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			scribble(t, random, v.Index(i))
		}
	}
}

func TestJoinGivesBackWhatWasPacked(t *testing.T) {
	for seed := range uint64(30) {
		var first, second Records
		random := rand.New(rand.NewPCG(seed, 1))
		scribble(t, random, reflect.ValueOf(&first).Elem())
		scribble(t, random, reflect.ValueOf(&second).Elem())
		got := Join([]Packed{Pack(&first), {}, Pack(&second)}, func(int, *Origin) {})
		for field, list := range reflect.ValueOf(got).Fields() {
			want := reflect.MakeSlice(field.Type, 0, 0)
			for _, part := range []Records{first, second} {
				want = reflect.AppendSlice(want, reflect.ValueOf(part).FieldByIndex(field.Index))
			}
			if !reflect.DeepEqual(list.Interface(), want.Interface()) {
				t.Fatalf("seed %d, %s:\ngot  %+v\nwant %+v", seed, field.Name, list, want)
			}
		}
	}
}
