package parallel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestTheLowestFailureWins(t *testing.T) {
	err := For(t.Context(), 4, 1000, func(_, task int) error {
		if task >= 10 {
			Check(fmt.Errorf("task %d", task))
		}
		return nil
	})
	if err == nil || err.Error() != "task 10" {
		t.Errorf("got %v", err)
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	if err := For(t.Context(), 2, 2, func(int, int) error { panic("broken") }); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
}

func TestNoTaskStartsAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	err := For(ctx, 1, 5, func(int, int) error { ran++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || ran != 1 {
		t.Errorf("ran %d tasks, and got %v", ran, err)
	}
}
