package exec

import "github.com/joinmap/joinmap/analytics/kernel"

// sampleBytes is what a quantile keeps for a value: its word and group, and its word again among its group's.
const sampleBytes = 20

// sampleGroups is the samples of a quantile, by group.
type sampleGroups struct {
	starts []uint32
	words  []uint64
}

func groupSamples(parts []kernel.Samples, groups int) sampleGroups {
	// Counts sit two places on, so that placing the samples leaves each start one place on.
	places := make([]uint32, groups+2)
	for _, part := range parts {
		for _, group := range part.Groups {
			places[group+2]++
		}
	}
	for i := range places[1:] {
		places[i+1] += places[i]
	}
	words := make([]uint64, places[groups+1])
	for _, part := range parts {
		for i, group := range part.Groups {
			words[places[group+1]] = part.Words[i]
			places[group+1]++
		}
	}
	return sampleGroups{places, words}
}

// of returns a group's samples, which the caller may reorder.
func (s sampleGroups) of(group uint32) []uint64 {
	if group == kernel.NoGroup {
		return nil
	}
	return s.words[s.starts[group]:s.starts[group+1]]
}
