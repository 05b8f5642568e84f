package loader

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// leases are exclusive locks by name, granted in the order of asking. The zero value is ready.
type leases struct {
	mu     sync.Mutex
	byName map[string]*lease
}

type lease struct {
	*semaphore.Weighted
	users int // who holds it or waits; guarded by leases.mu
}

// acquire takes the leases of names, which are sorted so that no two callers can wait for each other.
func (s *leases) acquire(ctx context.Context, names []string) (release func(), err error) {
	if len(names) == 0 {
		return func() {}, nil
	}
	first := s.count(names[0], 1)
	if err := first.Acquire(ctx, 1); err != nil {
		s.count(names[0], -1)
		return nil, err
	}
	releaseFirst := func() {
		first.Release(1)
		s.count(names[0], -1)
	}
	releaseRest, err := s.acquire(ctx, names[1:])
	if err != nil {
		releaseFirst()
		return nil, err
	}
	return func() {
		releaseRest()
		releaseFirst()
	}, nil
}

// count changes the number of a lease's users. A lease exists only while it has some.
func (s *leases) count(name string, by int) *lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byName == nil {
		s.byName = map[string]*lease{}
	}
	if s.byName[name] == nil {
		s.byName[name] = &lease{Weighted: semaphore.NewWeighted(1)}
	}
	found := s.byName[name]
	if found.users += by; found.users == 0 {
		delete(s.byName, name)
	}
	return found
}
