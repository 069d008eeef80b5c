package app

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/source"
)

// daemonMemory returns the file in the user's state folder for a daemon that was given no --memory.
// Its name depends only on what is audited, so a restart finds it, and a daemon for other states has its own.
func daemonMemory(cfg config.Config) string {
	var sources []string
	for _, state := range cfg.States {
		sources = append(sources, absoluteSource(state.Source))
	}
	shard, shards := cfg.ShardOf()
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, shard, shards)
	for _, list := range [][]string{sources, cfg.Exclude, cfg.Only.Accounts, cfg.Only.Regions} {
		_, _ = fmt.Fprintf(sum, "%q\n", slices.Compact(slices.Sorted(slices.Values(list))))
	}
	return filepath.Join(xdg.StateHome, "enidrift", fmt.Sprintf("memory-%x.json", sum.Sum(nil)[:8]))
}

// absoluteSource tells apart the local states that have one name in different working folders.
func absoluteSource(location string) string {
	if place, _ := source.Parse(location); place.Kind == source.Local {
		if path, err := filepath.Abs(place.Path); err == nil {
			return path
		}
	}
	return location
}
