package hashtable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIdsFollowFirstInsertion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][3]int{{1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 2, 0}, {1, 0, 1}, {0, 1, 1}} {
		var table Table
		known := map[string]uint32{}
		for range 40 {
			n := random.IntN(2000)
			keys, names := Keys{Words: make([][]int64, shape[0]), Strings: make([][]string, shape[1])}, make([]string, n)
			for i := range names {
				for range shape[2] {
					keys.Tags = append(keys.Tags, random.Uint32N(200))
					names[i] += fmt.Sprint(keys.Tags[i], ",")
				}
				for c := range keys.Words {
					keys.Words[c] = append(keys.Words[c], random.Int64N(150)<<random.IntN(2)<<55)
					names[i] += fmt.Sprint(keys.Words[c][i], ",")
				}
				for c := range keys.Strings {
					keys.Strings[c] = append(keys.Strings[c], fmt.Sprint(random.IntN(300))[1:])
					names[i] += keys.Strings[c][i] + ","
				}
			}
			found, inserted, wantFound, wantInserted := make([]uint32, n), make([]uint32, n), make([]uint32, n), make([]uint32, n)
			table.Find(keys, found)
			table.Insert(keys, inserted)
			for i, name := range names {
				wantFound[i] = known[name] - 1
			}
			for i, name := range names {
				if known[name] == 0 {
					known[name] = uint32(len(known) + 1)
				}
				wantInserted[i] = known[name] - 1
			}
			if !slices.Equal(found, wantFound) || !slices.Equal(inserted, wantInserted) || table.Len() != len(known) {
				t.Fatalf("keys of %v words, strings and tags got other ids than a map gives", shape)
			}
		}
	}
}
