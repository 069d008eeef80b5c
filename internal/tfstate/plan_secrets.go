package tfstate

import (
	"index/suffixarray"
	"strings"
	"sync"

	"github.com/enidrift/enidrift/internal/inventory"
)

// shortestSecret is the length below which text turns up in longer text by chance. No address or ID is shorter.
const shortestSecret = len("1.2.3.4")

// secrets holds a plan's sensitive strings. A search takes the same time however many there are.
type secrets struct {
	list []string

	once  sync.Once
	whole map[string]bool
	// lengths gives the lengths of the secrets that start with some shortestSecret bytes.
	lengths map[string][]int
	text    *suffixarray.Index
}

func (s *secrets) add(texts ...string) { s.list = append(s.list, texts...) }

func (s *secrets) index() {
	s.list = inventory.Sorted(s.list)
	s.whole, s.lengths = make(map[string]bool, len(s.list)), map[string][]int{}
	for _, secret := range s.list {
		s.whole[secret] = true
		if len(secret) >= shortestSecret {
			start := secret[:shortestSecret]
			s.lengths[start] = inventory.AppendNew(s.lengths[start], len(secret))
		}
	}
	s.text = suffixarray.New([]byte(strings.Join(s.list, "\x00")))
}

// Sensitive reports whether printing value could give away a sensitive value
// or variable: whether it is one, contains one or is part of one.
func (p *Plan) Sensitive(value string) bool {
	s := &p.secrets
	s.once.Do(s.index)
	if len(value) < shortestSecret {
		return s.whole[value]
	}
	for rest := value; len(rest) >= shortestSecret; rest = rest[1:] {
		for _, n := range s.lengths[rest[:shortestSecret]] {
			if n <= len(rest) && s.whole[rest[:n]] {
				return true
			}
		}
	}
	return len(s.text.Lookup([]byte(value), 1)) > 0
}
