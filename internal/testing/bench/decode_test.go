package main

import "testing"

// BenchmarkDecode times the decoder and the bare tokenizer on one service's state.
func BenchmarkDecode(b *testing.B) {
	state := stateOf(newEstate(size{accounts: 1, servicesPerAccount: 2}).accounts[0].resources(1), 0)
	for name, read := range map[string]func([]byte) error{"decoder": decode, "tokenizer": tokenize} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(state)))
			b.ReportAllocs()
			for b.Loop() {
				if err := read(state); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
