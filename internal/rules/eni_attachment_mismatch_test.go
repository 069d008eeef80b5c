package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestENIAttachmentMismatch(t *testing.T) {
	const onENI, onAttachment = "aws_network_interface.x", "aws_network_interface_attachment.x"
	all := Cases{
		"a live attachment that another state declares": func(w *World) {
			eni := w.A.ENI().Attach(w.A.Instance(), 1)
			w.Store("network", eni.Record(onENI))
			w.Store("app", eni.Attach(w.A.Instance(), 2).RecordAttachment(onAttachment))
			w.Quiet()
		},
		"a live attachment that an instance declares": func(w *World) {
			eni, instance := w.A.ENI().Attach(w.A.Instance(), 1), w.A.Instance()
			w.Store("network", eni.Record(onENI))
			eni.Attach(instance, 1)
			w.Store("app", instance.Record("aws_instance.x").With("network_interface", []map[string]any{{"network_interface_id": eni.ID, "device_index": 1}}))
			w.Quiet()
		},
		"a refreshed ENI does not excuse the attachment": func(w *World) {
			eni := w.A.ENI().Attach(w.A.Instance(), 1)
			w.Store("app", eni.RecordAttachment(onAttachment))
			w.Store("network", eni.Attach(w.A.Instance(), 1).Record(onENI))
			w.Expect(Warning("eni-attachment-mismatch", eni.ID))
		},
		"detaching a group's last healthy target is critical": func(w *World) {
			eni, other := w.A.ENI().Attach(w.A.Instance(), 1), w.B.ENI()
			group := w.Web(eni.IP, other.IP)
			w.Store("app", append(Declare(group, eni.IP, other.IP), eni.RecordAttachment(onAttachment))...)
			eni.Detach()
			group.SetHealth("unhealthy", eni.IP)
			w.Expect(Warning("eni-attachment-mismatch", eni.ID))
			group.SetHealth("unhealthy")
			w.Equal("paths", len(w.Incident(w.Expect(Critical("eni-attachment-mismatch", eni.ID))).Paths), 1)
		},
		"no attachment is recorded": func(w *World) {
			eni := w.A.ENI()
			w.Store("network", eni.Record(onENI))
			eni.Attach(w.A.Instance(), 1)
			w.Quiet()
		},
		"the ENI is gone": func(w *World) {
			eni := w.A.ENI().Attach(w.A.Instance(), 1)
			w.Store("app", w.Anchor(), eni.RecordAttachment(onAttachment))
			eni.Delete()
			w.Expect(Warning("eni-dangling", eni.ID))
		},
	}
	for name, change := range map[string]func(*World, *fakeaws.ENI, *fakeaws.Instance){
		"detached":         func(_ *World, eni *fakeaws.ENI, _ *fakeaws.Instance) { eni.Detach() },
		"another instance": func(w *World, eni *fakeaws.ENI, _ *fakeaws.Instance) { eni.Attach(w.A.Instance(), 1) },
		"another device":   func(_ *World, eni *fakeaws.ENI, same *fakeaws.Instance) { eni.Attach(same, 2) },
	} {
		for address, record := range map[string]func(*fakeaws.ENI, string) fakeaws.Resource{
			onENI: (*fakeaws.ENI).Record, onAttachment: (*fakeaws.ENI).RecordAttachment,
		} {
			all[name+" "+address] = func(w *World) {
				instance := w.A.Instance()
				eni := w.A.ENI().Attach(instance, 1)
				w.Store("app", w.Anchor(), record(eni, address))
				w.Quiet()
				change(w, eni, instance)
				if address == onENI && name != "detached" {
					// The ENI's own record only mirrors its attachment.
					w.Expect(Info("eni-attachment-mismatch", eni.ID))
				} else {
					w.Expect(Warning("eni-attachment-mismatch", eni.ID))
				}
			}
		}
	}
	all.Run(t)
}
