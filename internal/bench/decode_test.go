package main

import (
	"bytes"
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// BenchmarkDecode times the decoder alone, on one service's state and on the whole estate's.
func BenchmarkDecode(b *testing.B) {
	e := newEstate(standard)
	for _, c := range []struct {
		name  string
		state []byte
	}{{"200KB", stateOf(e.accounts[0].resources(1))}, {"200MB", e.oneState()}} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.state)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tfstate.Decode(bytes.NewReader(c.state)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
