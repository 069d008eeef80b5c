package rules

import "github.com/enidrift/enidrift/internal/inventory"

// eachTGWAttachment calls check for each looked-up, or each managed, attachment
// whose fate is known. gone is "" for one that lives, and otherwise says how it ended.
func (p *Pass) eachTGWAttachment(lookups bool, check func(record *inventory.TGWAttachment, live *inventory.LiveTGWAttachment, gone string)) {
	for i := range p.TGWAttachments {
		record := &p.TGWAttachments[i]
		if record.Data != lookups {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			if live, gone := p.Transit.Attachment(record); live != nil || gone != "" {
				check(record, live, gone)
			}
		})
	}
}
