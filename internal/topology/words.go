package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// List joins values for a message.
func List[T any](values []T) string {
	if len(values) == 0 {
		return "none"
	}
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}

// Series is List with "and" before the last value.
func Series[T any](values []T) string {
	if last := len(values) - 1; last > 0 {
		return List(values[:last]) + " and " + List(values[last:])
	}
	return List(values)
}

func joinSentences(sentences ...string) string {
	return strings.Join(inventory.Without(sentences, []string{""}), " ")
}

// ServiceName shortens the name of an endpoint's service to what follows its region, as in "execute-api". It is "" if there is no region in it.
func ServiceName(service string) string {
	parts := strings.Split(service, ".")
	if i := slices.IndexFunc(parts, func(part string) bool { return inventory.RegionOf(part) != "" }); i >= 0 {
		return strings.Join(parts[i+1:], ".")
	}
	return ""
}

// DescribeEndpoint names an endpoint with its service, as in "vpce-1 (execute-api)".
func DescribeEndpoint(live *inventory.LiveEndpoint) string {
	if service := ServiceName(live.Service); service != "" {
		return fmt.Sprintf("%s (%s)", live.ID, service)
	}
	return live.ID
}
