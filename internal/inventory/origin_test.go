package inventory

import (
	"reflect"
	"testing"

	"github.com/enidrift/enidrift/internal/tfaddr"
)

func TestBlockAndTypeOfAnAddress(t *testing.T) {
	for address, want := range map[string][2]string{
		`aws_route.r`:    {"aws_route.r", "aws_route"},
		`output.subnets`: {"output.subnets", "output"},
		`module.data["a.b]\"["].module.module[0].data.aws_lb.data["x"]`: {"module.data.module.module.data.aws_lb.data", "aws_lb"},
	} {
		if got := [2]string{tfaddr.BlockOf(address), (&Origin{Address: address}).ResourceType()}; got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestDependsOn(t *testing.T) {
	absolute := &Dependencies{Blocks: []string{"aws_instance.a", "module.m.aws_instance.b"}}
	relative := &Dependencies{Blocks: []string{"aws_instance.a", "module.inner"}, Relative: true}
	for _, c := range []struct {
		list         *Dependencies
		state, other string
		want         bool
	}{
		{absolute, "", "aws_instance.a[3]", true},
		{absolute, "", `module.m["k"].aws_instance.b`, true},
		{absolute, "", "module.m.aws_instance.a", false},
		{absolute, "another", "aws_instance.a", false},
		{relative, "", "module.m.aws_instance.a", true},
		{relative, "", "module.m.module.inner.aws_instance.c", true},
		{relative, "", "aws_instance.a", false},
		{nil, "", "aws_instance.a", false},
	} {
		holder := Origin{Address: "module.m[0].aws_route.r", Dependencies: c.list}
		if got := holder.DependsOn(&Origin{State: c.state, Address: c.other}); got != c.want {
			t.Errorf("%+v on %s in %q: got %t", c.list, c.other, c.state, got)
		}
	}
}

func TestJoinStampsEveryKindOfRecord(t *testing.T) {
	var part Records
	for field, list := range reflect.ValueOf(&part).Elem().Fields() {
		list.Set(reflect.MakeSlice(field.Type, 1, 1))
	}
	part.Refs[0].Origin = &Origin{}
	names := []string{"first", "second"}
	all := Join([]*Records{&part, &part}, func(i int, o *Origin) { o.State = names[i] })
	kinds := 0
	for records := range all.Kinds() {
		var states []string
		for record := range records {
			states = append(states, record.Where().State)
		}
		if reflect.DeepEqual(states, names) {
			kinds++
		}
	}
	if want := reflect.TypeFor[Records]().NumField() - 2; kinds != want || all.Tagged[1].State != "second" || len(all.Filled) != 2 || part.Refs[0].State != "" {
		t.Errorf("%d of %d kinds were stamped, with %d filled groups; the part now says %q", kinds, want, len(all.Filled), part.Refs[0].State)
	}
}
