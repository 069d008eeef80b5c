package tfstate

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestEndlessInputIsRefusedEarly(t *testing.T) {
	const start = `{"version": 4, "serial": 1, "resources": [`
	for name, c := range map[string]struct {
		start, repeated string
		want            error
	}{
		"white space": {start, " ", errValueTooLarge},
		"a string":    {start + `{"name": "`, "x", errValueTooLarge},
		"ciphertext":  {`{"encrypted_data": "`, "x", errValueTooLarge},
		"instances":   {start + `{"instances": [`, "{},", errKeepsTooMuch},
		"resources":   {start, `{"type": "aws_vpc", "name": "a", "instances": [{"attributes": {"id": "vpc-1", "x": "eni-0000000a"}}]},`, errKeepsTooMuch},
	} {
		t.Run(name, func(t *testing.T) {
			endless := &io.LimitedReader{R: &repeated{text: strings.Repeat(c.repeated, 4096)}, N: 65 << 20}
			if _, err := Decode(io.MultiReader(strings.NewReader(c.start), endless)); err != c.want { //nolint:errorlint // All limits match each other.
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestHugeEncryptedStateIsRefusedUnread(t *testing.T) {
	_, err := DecodeWithin(strings.NewReader(`{"encrypted_data": "`), 500<<20, unlimited)
	if err == nil || err.Error() != errEncryptedTooLarge.Error() {
		t.Errorf("got %v", err)
	}
}

func TestLargeValueAsksForRoom(t *testing.T) {
	state := stateV4(resourceV4("a_b.c", withAttributes(`"big": "`+strings.Repeat("x", 3<<20)+`"`)))
	var asked []int64
	_, err := DecodeWithin(strings.NewReader(state), 0, func(size int64) error {
		asked = append(asked, size)
		return nil
	})
	if want := []int64{2 << 20, 8 << 20}; err != nil || !slices.Equal(asked, want) {
		t.Errorf("asked for %v, want %v; error %v", asked, want, err)
	}
	full := errors.New("full")
	if _, err := DecodeWithin(strings.NewReader(state), 0, func(int64) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v, want the room's error", err)
	}
}
