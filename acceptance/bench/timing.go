package main

import (
	"slices"
	"time"
)

// hopeless is how many times slower than the best a form of DuckDB's SQL must be, warm, to get no further runs.
const hopeless = 2

// timing is the time of a task's first run, and the median of the runs after it.
type timing struct{ First, Warm time.Duration }

// A task does the work once, and returns the time of the part that counts.
type task func() (time.Duration, error)

// whole makes a task in which all of do counts.
func whole(do func() error) task {
	return func() (time.Duration, error) {
		started := time.Now()
		err := do()
		return time.Since(started), err
	}
}

// measure runs each form of a task once and then `runs` times more, and returns the best first and warm times.
func measure(runs int, forms ...task) (timing, error) {
	times := make([][]time.Duration, len(forms))
	var fastest time.Duration
	for run := range runs + 1 {
		for i, form := range forms {
			if run > 1 && slices.Min(times[i]) > hopeless*fastest {
				continue
			}
			elapsed, err := form()
			if err != nil {
				return timing{}, err
			}
			times[i] = append(times[i], elapsed)
			if fastest == 0 || elapsed < fastest {
				fastest = elapsed
			}
		}
	}
	var firsts, warms []time.Duration
	for _, t := range times {
		firsts, warms = append(firsts, t[0]), append(warms, quantile(t[1:], 0.5))
	}
	return timing{slices.Min(firsts), slices.Min(warms)}, nil
}

// quantile sorts times, and returns the one that has the given fraction of them before it.
func quantile(times []time.Duration, fraction float64) time.Duration {
	slices.Sort(times)
	return times[int(fraction*float64(len(times)))]
}
