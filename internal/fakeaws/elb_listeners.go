package fakeaws

import "strconv"

var errNoListener = badRequest("ListenerNotFound", "One or more listeners not found")

func every[T any](T) bool { return true }

// parentOf finds the resource that a parameter names.
func parentOf[T resource](g *Region, r *request, t *table[T], param string, missing *apiError) (parent T, err *apiError) {
	arn := r.Params.Get(param)
	if err = g.checkARNs(arn); err != nil {
		return parent, err
	}
	parent, ok := t.byID[arn]
	if !ok {
		return parent, missing
	}
	return parent, nil
}

func (g *Region) describeListeners(r *request, d *document) *apiError {
	lb, err := parentOf(g, r, &g.balancers, "LoadBalancerArn", errNoBalancer)
	if err != nil {
		return err
	}
	listeners, next, err := selectELB(g, r, &lb.listeners, nil, errNoListener, every)
	each(d, "Listeners", "member", listeners, func(l *Listener) {
		d.text("ListenerArn", l.ARN)
		d.text("LoadBalancerArn", lb.ARN)
		d.number("Port", l.Port)
		d.text("Protocol", l.protocol())
		d.actions("DefaultActions", l.forwards)
	})
	d.optional("NextMarker", next)
	return err
}

func (g *Region) describeRules(r *request, d *document) *apiError {
	l, err := parentOf(g, r, &g.listeners, "ListenerArn", errNoListener)
	if err != nil {
		return err
	}
	rules, next, err := selectELB(g, r, &l.rules, nil, errNoListener, every)
	if next == "" {
		rules = append(rules, &ListenerRule{Meta: Meta{ARN: l.ARN + "/default"}, forwards: l.forwards})
	}
	each(d, "Rules", "member", rules, func(rule *ListenerRule) {
		priority := strconv.Itoa(rule.Priority)
		if rule.Listener == nil {
			priority = "default"
		}
		d.text("RuleArn", rule.ARN)
		d.text("Priority", priority)
		d.flag("IsDefault", rule.Listener == nil)
		d.actions("Actions", rule.forwards)
	})
	d.optional("NextMarker", next)
	return err
}

// actions writes one action. AWS names a single group twice: on its own, and in the weighted list.
func (d *document) actions(list string, forwards []Weighted) {
	each(d, list, "member", [][]Weighted{forwards}, func(forwards []Weighted) {
		if len(forwards) == 0 {
			d.text("Type", "fixed-response")
			d.nest("FixedResponseConfig", func() { d.text("StatusCode", "404") })
			return
		}
		d.text("Type", "forward")
		if len(forwards) == 1 {
			d.text("TargetGroupArn", forwards[0].Group.ARN)
		}
		d.nest("ForwardConfig", func() {
			each(d, "TargetGroups", "member", forwards, func(f Weighted) {
				d.text("TargetGroupArn", f.Group.ARN)
				d.number("Weight", f.Weight)
			})
		})
	})
}

func (g *Region) describeTargetGroupAttributes(r *request, d *document) *apiError {
	tg, err := parentOf(g, r, &g.groups, "TargetGroupArn", errNoGroup)
	if err != nil {
		return err
	}
	attributes := [][2]string{{"deregistration_delay.timeout_seconds", "300"}, {"preserve_client_ip.enabled", strconv.FormatBool(tg.preserveClientIP)}}
	each(d, "Attributes", "member", attributes, func(attribute [2]string) {
		d.text("Key", attribute[0])
		d.text("Value", attribute[1])
	})
	return nil
}
