package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/spf13/pflag"

	"github.com/joinmap/joinmap/analytics"
	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/internal/store"
)

// minSegmentRows is the least that the storage format allows: one word of a bitmap.
const minSegmentRows = 64

// addTuningFlags declares the hidden flags by which tests show that tuning changes no answer.
func addTuningFlags(flags *pflag.FlagSet, config *api.Config) {
	tuning := pflag.NewFlagSet("tuning", pflag.ContinueOnError)
	tuning.IntVar(&config.SegmentRows, "segment-rows", store.DefaultSegmentRows, "rows in a segment of a new table")
	tuning.IntVar(&config.Engine.BlockRows, "block-rows", analytics.DefaultBlockRows, "rows that a query handles at a time")
	tuning.IntVar(&config.Engine.Workers, "workers", 0, "threads of one query (default: all cores)")
	tuning.StringVar((*string)(&config.Engine.Strategy), "strategy", string(analytics.Strategies[0]), "when queries precompute")
	tuning.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(tuning)
}

func checkTuning(config api.Config) error {
	if rows := config.SegmentRows; rows < minSegmentRows || rows > store.DefaultSegmentRows || bits.OnesCount(uint(rows)) != 1 {
		return fmt.Errorf("--segment-rows %d must be a power of two from %d to %d", rows, minSegmentRows, store.DefaultSegmentRows)
	}
	if !slices.Contains(analytics.Strategies, config.Engine.Strategy) {
		return fmt.Errorf("--strategy %q must be one of %v", config.Engine.Strategy, analytics.Strategies)
	}
	return nil
}
