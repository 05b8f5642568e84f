package graph

import "slices"

// FindCycle returns a loop of joins through two or more tables, or nil. It looks only for loops that one of the given
// joins is part of or leads to, and starts the loop at such a join if it can.
func FindCycle(joins []*Join) Path {
	var (
		walked  Path
		depth   = map[*Table]int{} // where on walked a table's join is
		cleared = map[*Table]bool{}
		follow  func(join *Join) Path
	)
	follow = func(join *Join) Path {
		if join.Parent == join.Child || cleared[join.Parent] {
			return nil
		}
		depth[join.Child] = len(walked)
		walked = append(walked, join)
		if at, open := depth[join.Parent]; open {
			return walked[at:]
		}
		for _, next := range join.Parent.Joins {
			if loop := follow(next); loop != nil {
				return loop
			}
		}
		cleared[join.Parent] = true
		walked = walked[:len(walked)-1]
		delete(depth, join.Child)
		return nil
	}
	for _, join := range joins {
		if loop := follow(join); loop != nil {
			first := max(0, slices.IndexFunc(loop, func(step *Join) bool { return slices.Contains(joins, step) }))
			return slices.Concat(loop[first:], loop[:first])
		}
	}
	return nil
}
