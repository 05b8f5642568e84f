package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// TestSuites runs everything on tiny data. A suite fails if any answer differs from DuckDB's; times do not count.
func TestSuites(t *testing.T) {
	work := t.TempDir()
	binary, err := engine.Build(work)
	if err != nil {
		t.Fatal(err)
	}
	runTiny := func(t *testing.T, args ...string) string {
		var report strings.Builder
		args = append(args, "-work", work, "-binary", binary, "-scale", "0.01", "-runs", "1", "-duration", "200ms")
		if err := run(args, &report); err != nil {
			t.Fatalf("%v\n%s", err, &report)
		}
		return report.String()
	}
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		t.Run(name, func(t *testing.T) {
			if report := runTiny(t, "-suites", name); !strings.Contains(report, "--:|\n| ") {
				t.Errorf("the report has no results:\n%s", report)
			}
		})
	}
	t.Run("tuning", func(t *testing.T) {
		profile := filepath.Join(work, "cpu.prof")
		report := runTiny(t, "-only", "q1", "-reuse-store", "-reuse-duckdb", "-profile", profile)
		if !strings.Contains(report, "| q1 |") || strings.Contains(report, "| q10 |") {
			t.Errorf("-only q1 gave:\n%s", report)
		}
		if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
			t.Errorf("no profile: %v", err)
		}
	})
}
