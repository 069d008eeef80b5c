package judge

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// tagsOf returns, by incident ID, the kept tags of each recorded resource that an incident or its findings name.
// A resource is named by its place in a state or by its ID, so a target, which has no tags, brings those of its group.
func tagsOf(report *results.Report, tagged []inventory.Tagged) map[string][]map[string]string {
	byPlace, byID := map[results.Location][]string{}, map[string][]string{}
	name := func(incident string, ids ...string) {
		for _, id := range ids {
			if named := byID[id]; id != "" && (named == nil || named[len(named)-1] != incident) {
				byID[id] = append(named, incident)
			}
		}
	}
	for _, in := range report.Incidents {
		name(in.ID, in.Resource)
		for _, at := range in.Locations {
			byPlace[at] = append(byPlace[at], in.ID)
		}
	}
	for _, f := range report.Findings {
		name(f.Incident, f.Resource)
		name(f.Incident, f.Related...)
	}
	tags := map[string][]map[string]string{}
	for i := range tagged {
		var incidents []string
		incidents = append(append(incidents, byPlace[tagged[i].Location()]...), byID[tagged[i].ID]...)
		for _, id := range inventory.Sorted(incidents) {
			tags[id] = append(tags[id], tagged[i].Tags)
		}
	}
	return tags
}
