package preflight

import "slices"

// remember returns what a cache holds for a key, and computes it the first time.
func remember[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, known := (*cache)[key]
	if !known {
		value = compute()
		if *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}

func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range list {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

func convert[T, U any](list []T, to func(T) U) []U {
	converted := make([]U, len(list))
	for i, v := range list {
		converted[i] = to(v)
	}
	return converted
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(v T) bool { return !holds(v) })
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, v := range list {
		set[v] = true
	}
	return set
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return filter(list, func(v T) bool {
		repeat := seen[v]
		seen[v] = true
		return !repeat
	})
}

// groupBy splits a list by key, keeping the order in which keys first appear.
func groupBy[T any, K comparable](list []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, v := range list {
		k := key(v)
		i, seen := index[k]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			index[k] = i
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

func byResource(instances []*instance) [][]*instance { return groupBy(instances, (*instance).Resource) }
