package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// repeats is how many runs a median is taken of.
const repeats = 5

// largeState puts the whole standard estate in one state.
func (b *bench) largeState(ctx context.Context) error {
	e := newEstate(standard)
	state, file := e.oneState(), filepath.Join(b.scratch, "large.tfstate")
	megabytes := float64(len(state)) / 1e6
	e.cloud.Bucket(bucketName, regions[0]).Put("large.tfstate", state)
	if err := os.WriteFile(file, state, 0o600); err != nil {
		return err
	}
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()
	whole, err := b.auditEstate(ctx, e, outcome{states: 1}, nil)
	if err != nil {
		return err
	}

	// The three take turns, so that a change in the machine's speed slows them alike.
	var bare, decoded, read []float64
	for range repeats {
		tokenizing, tokenizeErr := timed(tokenize, state)
		decoding, decodeErr := timed(decode, state)
		// Narrowed to an account that the state does not mention, the binary reads all of it and asks AWS nothing.
		a, auditErr := b.audit(ctx, e.env(), outcome{states: 1}, "--state", file, "--account", fakeaws.DefaultAccount)
		if err := errors.Join(tokenizeErr, decodeErr, auditErr); err != nil {
			return err
		}
		bare, decoded, read = append(bare, megabytes/tokenizing), append(decoded, tokenizing/decoding), append(read, tokenizing/a.Wall.Seconds())
	}

	b.note("The bare JSON tokenizer", "%.0f MB/s on %.0f MB", median(bare), megabytes)
	b.note("Decoding", "%.2f times the tokenizer's speed", median(decoded))
	b.note("The binary on that file, from start to exit", "%.2f times the tokenizer's speed", median(read))
	b.checkMemory("Peak memory of its whole audit, from S3", whole, 100)
	return nil
}

// timed returns the seconds that it takes to read a state.
func timed(read func([]byte) error, state []byte) (float64, error) {
	start := time.Now()
	err := read(state)
	return time.Since(start).Seconds(), err
}

// tokenize reads each token and keeps nothing, with the options that tfstate gives the same library.
func tokenize(state []byte) error {
	dec := jsontext.NewDecoder(bytes.NewReader(state), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if _, err := dec.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func decode(state []byte) error {
	_, err := tfstate.Decode(bytes.NewReader(state))
	return err
}
