package evidence

// Memo keeps conclusions that many others build on. Its zero value is ready for use.
type Memo[K comparable, V any] struct{ kept map[K]conclusion[V] }

type conclusion[V any] struct {
	value    V
	evidence *Evidence
}

// Get returns the conclusion for a key, and draws it the first time. The current conclusion needs it.
func (m *Memo[K, V]) Get(l *Ledger, key K, draw func() V) V {
	c, found := m.kept[key]
	if !found {
		c.evidence = l.Conclude(func() { c.value = draw() })
		if m.kept == nil {
			m.kept = map[K]conclusion[V]{}
		}
		m.kept[key] = c
	}
	l.Need(c.evidence)
	return c.value
}
