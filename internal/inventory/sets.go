package inventory

import (
	"cmp"
	"net/netip"
	"slices"
)

// Sorted sorts values in place and drops repeats.
func Sorted[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

// SortedAddrs sorts addresses in place and drops repeats.
func SortedAddrs(addrs []netip.Addr) []netip.Addr {
	slices.SortFunc(addrs, netip.Addr.Compare)
	return slices.Compact(addrs)
}

// Without returns the values that are not in other.
func Without[T comparable](values, other []T) []T {
	var rest []T
	for _, v := range values {
		if !slices.Contains(other, v) {
			rest = append(rest, v)
		}
	}
	return rest
}

// AppendNew appends the values that list does not hold yet.
func AppendNew[T comparable](list []T, values ...T) []T {
	for _, v := range values {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}
