package loader

import (
	"context"
	"sync"
	"time"
)

// houseKeepingInterval is how often expired uploads and jobs are deleted.
const houseKeepingInterval = time.Hour

// versions holds the current state, and knows which earlier ones are still read.
type versions struct {
	wake       chan struct{} // tells the collector that there may be garbage
	collecting sync.Mutex

	mu          sync.Mutex
	current     *State
	generations []*generation // oldest first; the last is current's
}

type generation struct {
	pins    int
	garbage []string // files that no later generation needs
}

func (v *versions) start(state *State) {
	v.wake, v.current, v.generations = make(chan struct{}, 1), state, []*generation{{}}
}

func (v *versions) latest() *State {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.current
}

func (v *versions) pin() (state *State, release func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	g := v.generations[len(v.generations)-1]
	g.pins++
	return v.current, func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		g.pins--
		v.signal()
	}
}

// advance makes state current. garbage is the files that it no longer needs.
func (v *versions) advance(state *State, garbage []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.generations[len(v.generations)-1].garbage = garbage
	v.current, v.generations = state, append(v.generations, &generation{})
	v.signal()
}

func (v *versions) oldestIsFree() bool { return len(v.generations) > 1 && v.generations[0].pins == 0 }

func (v *versions) signal() {
	if v.oldestIsFree() {
		select {
		case v.wake <- struct{}{}:
		default:
		}
	}
}

// takeGarbage returns the files that only generations older than the oldest pinned one need.
func (v *versions) takeGarbage() (files []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for ; v.oldestIsFree(); v.generations = v.generations[1:] {
		files = append(files, v.generations[0].garbage...)
	}
	return files
}

// keepHouse deletes what is no longer needed, until the loader closes. opened is the state at its start.
func (l *Loader) keepHouse(opened *State) {
	l.warn("delete leftover files", l.sweep(opened))
	close(l.swept)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-l.alive.Done():
			return
		case <-l.versions.wake:
			l.collect()
		case now := <-timer.C:
			ctx := context.WithoutCancel(l.alive)
			l.warn("delete expired uploads", l.expireUploads(ctx, now))
			l.warn("delete expired jobs", l.config.Catalog.ExpireJobs(ctx, now.Add(-jobLifetime)))
			timer.Reset(houseKeepingInterval)
		}
	}
}

// collect deletes the files that no state in use needs. What it fails to delete, the next start sweeps up.
func (l *Loader) collect() {
	l.versions.collecting.Lock()
	defer l.versions.collecting.Unlock()
	l.deleteFiles(l.versions.takeGarbage())
}

func (l *Loader) deleteFiles(files []string) {
	l.config.Store.Forget(files)
	for _, name := range files {
		l.warn("delete a stored file", l.config.Blobs.Delete(context.WithoutCancel(l.alive), name))
	}
}

// sweep deletes the files that a crash left behind. No change may run meanwhile.
func (l *Loader) sweep(state *State) error {
	files, err := l.config.Blobs.List(context.WithoutCancel(l.alive))
	if err != nil || len(state.Schemas) == 0 { // files beside an empty catalog may belong to one that is being restored
		return err
	}
	needed := map[string]bool{}
	for table := range state.tables() {
		table.files(func(name string) { needed[name] = true })
	}
	var leftovers []string
	for _, file := range files {
		if !needed[file.Name] {
			leftovers = append(leftovers, file.Name)
		}
	}
	l.deleteFiles(leftovers)
	return nil
}
