package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// result is one task's times on both engines. DuckDB's are zero if it cannot do the task.
type result struct {
	name, kind      string
	joinmap, duckDB timing
}

func (r result) ratio() float64      { return float64(r.duckDB.Warm) / float64(r.joinmap.Warm) }
func (r result) firstRatio() float64 { return float64(r.duckDB.First) / float64(r.joinmap.First) }

func (b *bench) printf(format string, args ...any) { fmt.Fprintf(b.out, format, args...) }

func (b *bench) printMachine() error {
	duck, err := engine.OpenDuckDB("")
	if err != nil {
		return err
	}
	defer duck.Close()
	facts, err := duck.Query("SELECT version(), current_setting('threads'), current_setting('memory_limit')")
	if err != nil {
		return err
	}
	b.printf("%s, %d cores, %s/%s, %s. ", cpuid.CPU.BrandName, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	b.printf("DuckDB %v with %v threads and up to %v.\n", facts.Rows[0]...)
	b.printf("Times are in milliseconds. A ratio is DuckDB's time over joinmap's.\n")
	return nil
}

// printHeader starts a table whose first column is text and whose others are numbers.
func (b *bench) printHeader(title string, columns ...string) {
	b.printf("\n## %s\n\n", title)
	b.printRow(columns...)
	b.printf("|---|%s\n", strings.Repeat("--:|", len(columns)-1))
}

func (b *bench) printRow(cells ...string) { b.printf("| %s |\n", strings.Join(cells, " | ")) }

func (b *bench) printResultHeader(title string) {
	b.printHeader(title, "Name", "joinmap, first", "DuckDB, first", "joinmap, warm", "DuckDB, warm", "Ratio, warm")
}

func (b *bench) printResult(r result) {
	if r.duckDB == (timing{}) {
		b.printRow(r.name, milliseconds(r.joinmap.First), "", milliseconds(r.joinmap.Warm), "", "")
		return
	}
	b.printRow(r.name, milliseconds(r.joinmap.First), milliseconds(r.duckDB.First),
		milliseconds(r.joinmap.Warm), milliseconds(r.duckDB.Warm), fmt.Sprintf("%.2f", r.ratio()))
}

// printMeans sums up each kind of result.
func (b *bench) printMeans(results []result) {
	var kinds []string
	byKind := map[string][]result{}
	for _, r := range results {
		if byKind[r.kind] == nil {
			kinds = append(kinds, r.kind)
		}
		byKind[r.kind] = append(byKind[r.kind], r)
	}
	b.printf("\n")
	for _, kind := range kinds {
		of := byKind[kind]
		worst := slices.MinFunc(of, func(x, y result) int { return cmp.Compare(x.ratio(), y.ratio()) })
		b.printf("- %s (%d): geometric mean %.2f warm and %.2f on first runs; lowest %.2f (%s)\n", kind, len(of),
			geometricMean(of, result.ratio), geometricMean(of, result.firstRatio), worst.ratio(), worst.name)
	}
}

func geometricMean(results []result, ratio func(result) float64) float64 {
	sum := 0.0
	for _, r := range results {
		sum += math.Log(ratio(r))
	}
	return math.Exp(sum / float64(len(results)))
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }

func megabytes(bytes uint64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
