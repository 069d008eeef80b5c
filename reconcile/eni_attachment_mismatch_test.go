package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestENIAttachmentMismatch(t *testing.T) {
	const onENI, onAttachment = "aws_network_interface.x", "aws_network_interface_attachment.x"
	all := cases{
		"a live attachment that another state declares": func(w *world) {
			eni := w.a.ENI().Attach(w.a.Instance(), 1)
			w.store("network", eni.Record(onENI))
			w.store("app", eni.Attach(w.a.Instance(), 2).RecordAttachment(onAttachment))
			w.quiet()
		},
		"a live attachment that an instance declares": func(w *world) {
			eni, instance := w.a.ENI().Attach(w.a.Instance(), 1), w.a.Instance()
			w.store("network", eni.Record(onENI))
			eni.Attach(instance, 1)
			w.store("app", instance.Record("aws_instance.x").With("network_interface", []map[string]any{{"network_interface_id": eni.ID, "device_index": 1}}))
			w.quiet()
		},
		"a refreshed ENI does not excuse the attachment": func(w *world) {
			eni := w.a.ENI().Attach(w.a.Instance(), 1)
			w.store("app", eni.RecordAttachment(onAttachment))
			w.store("network", eni.Attach(w.a.Instance(), 1).Record(onENI))
			w.expect(warning("eni-attachment-mismatch", eni.ID))
		},
		"no attachment is recorded": func(w *world) {
			eni := w.a.ENI()
			w.store("network", eni.Record(onENI))
			eni.Attach(w.a.Instance(), 1)
			w.quiet()
		},
		"the ENI is gone": func(w *world) {
			eni := w.a.ENI().Attach(w.a.Instance(), 1)
			w.store("app", w.anchor(), eni.RecordAttachment(onAttachment))
			eni.Delete()
			w.expect(warning("eni-dangling", eni.ID))
		},
	}
	for name, change := range map[string]func(*world, *fakeaws.ENI, *fakeaws.Instance){
		"detached":         func(_ *world, eni *fakeaws.ENI, _ *fakeaws.Instance) { eni.Detach() },
		"another instance": func(w *world, eni *fakeaws.ENI, _ *fakeaws.Instance) { eni.Attach(w.a.Instance(), 1) },
		"another device":   func(_ *world, eni *fakeaws.ENI, same *fakeaws.Instance) { eni.Attach(same, 2) },
	} {
		for address, record := range map[string]func(*fakeaws.ENI, string) fakeaws.Resource{
			onENI: (*fakeaws.ENI).Record, onAttachment: (*fakeaws.ENI).RecordAttachment,
		} {
			all[name+" "+address] = func(w *world) {
				instance := w.a.Instance()
				eni := w.a.ENI().Attach(instance, 1)
				w.store("app", w.anchor(), record(eni, address))
				w.quiet()
				change(w, eni, instance)
				w.expect(warning("eni-attachment-mismatch", eni.ID))
			}
		}
	}
	all.run(t)
}
