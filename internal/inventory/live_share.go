package inventory

import "reflect"

// ShareStrings makes the answers to some questions share one copy of each string. Replies repeat
// the same VPCs, subnets and ARNs many times over, and an audit keeps every answer until it ends.
func (l Live) ShareStrings(questions []Question) {
	shared := make(map[string]string, len(questions))
	for _, q := range questions {
		shared[q.Key] = q.Key
	}
	for _, q := range questions {
		shareStrings(reflect.ValueOf(l[q].value), shared)
	}
}

func shareStrings(v reflect.Value, shared map[string]string) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		shareStrings(v.Elem(), shared)
	case kind == reflect.Slice:
		for i := range v.Len() {
			shareStrings(v.Index(i), shared)
		}
	case !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				shareStrings(field, shared)
			}
		}
	case kind == reflect.String:
		if held, found := shared[v.String()]; found {
			v.SetString(held)
		} else {
			shared[v.String()] = v.String()
		}
	}
}
