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
		d.actions("DefaultActions", lb, l.action)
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
		rules = append(rules, &ListenerRule{Meta: Meta{ARN: l.ARN + "/default"}, action: l.action})
	}
	each(d, "Rules", "member", rules, func(rule *ListenerRule) {
		priority := strconv.Itoa(rule.Priority)
		if rule.Listener == nil {
			priority = "default"
		}
		d.text("RuleArn", rule.ARN)
		d.text("Priority", priority)
		d.flag("IsDefault", rule.Listener == nil)
		each(d, "Conditions", "member", rule.conditions(), d.condition)
		d.actions("Actions", l.Balancer, rule.action)
	})
	d.optional("NextMarker", next)
	return err
}

// condition writes hosts and paths twice, as AWS does: in Values, and in their own configuration.
func (d *document) condition(c condition) {
	d.text("Field", c.field)
	config := map[string]string{fieldHost: "HostHeaderConfig", fieldPath: "PathPatternConfig", fieldHeader: "HttpHeaderConfig"}[c.field]
	d.nest(config, func() {
		d.optional("HttpHeaderName", c.header)
		d.texts("Values", "member", c.values)
	})
	if c.field != fieldHeader {
		d.texts("Values", "member", c.values)
	}
}

func (d *document) actions(list string, lb *LoadBalancer, a action) {
	each(d, list, "member", []action{a}, func(a action) {
		d.text("Type", a.actionType())
		switch a.actionType() {
		case actionForward:
			d.forwards(lb, a.forwards)
		case actionRespond:
			d.nest("FixedResponseConfig", func() {
				d.text("StatusCode", a.statusCode())
				d.text("ContentType", "text/plain")
			})
		case actionRedirect:
			d.nest("RedirectConfig", func() {
				d.text("Protocol", "HTTPS")
				d.text("Port", "443")
				d.text("Host", "#{host}")
				d.text("Path", "/#{path}")
				d.text("Query", "#{query}")
				d.text("StatusCode", "HTTP_301")
			})
		}
	})
}

// forwards names a single group twice, as AWS does: on its own, and in the
// weighted list. A network load balancer gives it no weight unless one was set.
func (d *document) forwards(lb *LoadBalancer, forwards []Weighted) {
	if len(forwards) == 1 {
		d.text("TargetGroupArn", forwards[0].Group.ARN)
	}
	d.nest("ForwardConfig", func() {
		each(d, "TargetGroups", "member", forwards, func(f Weighted) {
			d.text("TargetGroupArn", f.Group.ARN)
			if lb.Type != "network" || len(forwards) > 1 || f.Weight != 1 {
				d.number("Weight", f.Weight)
			}
		})
	})
}

func (g *Region) describeLoadBalancerAttributes(r *request, d *document) *apiError {
	lb, err := parentOf(g, r, &g.balancers, "LoadBalancerArn", errNoBalancer)
	if err != nil {
		return err
	}
	d.attributes([][2]string{{"deletion_protection.enabled", "false"}, {"load_balancing.cross_zone.enabled", strconv.FormatBool(lb.crossZone)}})
	return nil
}

func (g *Region) describeTargetGroupAttributes(r *request, d *document) *apiError {
	tg, err := parentOf(g, r, &g.groups, "TargetGroupArn", errNoGroup)
	if err != nil {
		return err
	}
	d.attributes([][2]string{{"deregistration_delay.timeout_seconds", "300"}, {"preserve_client_ip.enabled", strconv.FormatBool(tg.preserveClientIP)}})
	return nil
}

func (d *document) attributes(attributes [][2]string) {
	each(d, "Attributes", "member", attributes, func(attribute [2]string) {
		d.text("Key", attribute[0])
		d.text("Value", attribute[1])
	})
}
