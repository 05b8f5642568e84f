package match

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/joinmap/joinmap/schema/graph"
)

// rules are what chooses among the parents that share a key: the other conditions, the versions and on_multiple.
type rules struct {
	axes     []term // the child's columns that tests read, as ordered numbers
	tests    []test
	versions [][]int64 // for each version column, each parent row's grade: the lower, the better
	// grades ranks a key's parents by all the versions. It is nil if there are none.
	grades     []int64
	onMultiple graph.OnMultiple
}

// testKind is the form to which a condition is brought.
type testKind uint8

const (
	atLeast testKind = iota // child >= bound
	atMost                  // -child >= bound; a null stays null when negated, so it is again below every bound
	differs                 // child != bound, and the child is not null
)

// never is the bound of a parent that passes the test for no child.
const never = math.MaxInt64

// test is a condition other than equality. The bound of an open end is null.
type test struct {
	kind   testKind
	axis   int
	bounds []int64 // by parent row
}

// operand brings a child's value on the test's axis into the form in which passes takes it.
func (t *test) operand(value int64) int64 {
	if t.kind == atMost {
		return -value
	}
	return value
}

func (t *test) passes(operand, bound int64) bool {
	if t.kind == differs {
		return operand != bound && operand != null
	}
	return operand >= bound
}

func (m *Matcher) readRules(ctx context.Context) (*rules, error) {
	r := &rules{onMultiple: m.Join.OnMultiple}
	left := slices.DeleteFunc(slices.Clone(m.Join.Conditions), func(c graph.Condition) bool { return c.Op == graph.Equal })
	for len(left) > 0 {
		var alike, others []graph.Condition
		for _, condition := range left {
			if condition.Child == left[0].Child && condition.IgnoreCase == left[0].IgnoreCase {
				alike = append(alike, condition)
			} else {
				others = append(others, condition)
			}
		}
		if err := m.readAxis(ctx, r, alike); err != nil {
			return nil, err
		}
		left = others
	}
	for _, version := range m.Join.Versions {
		grades, err := m.readGrades(ctx, version)
		if err != nil {
			return nil, err
		}
		r.versions = append(r.versions, grades)
	}
	if len(r.versions) > 0 {
		r.grades = r.versions[0]
	}
	return r, nil
}

// readAxis adds the tests of conditions that read one child column in one way.
func (m *Matcher) readAxis(ctx context.Context, r *rules, conditions []graph.Condition) error {
	columns := []*graph.Column{conditions[0].Child}
	for _, condition := range conditions {
		columns = append(columns, condition.Parent)
	}
	operands := m.operands(conditions[0].IgnoreCase, columns...)
	terms, err := m.ordered(ctx, operands, operands[1:])
	if err != nil {
		return err
	}
	for i, condition := range conditions {
		values, err := collect(ctx, m.parent, terms[1+i])
		if err != nil {
			return err
		}
		r.tests = append(r.tests, newTest(condition, len(r.axes), values))
	}
	r.axes = append(r.axes, terms[0])
	return nil
}

// newTest turns the parent's values into bounds, in place.
func newTest(condition graph.Condition, axis int, values []int64) test {
	t := test{kind: atLeast, axis: axis, bounds: values}
	switch condition.Op {
	case graph.NotEqual:
		t.kind = differs
	case graph.Less, graph.LessEqual:
		t.kind = atMost
	default:
	}
	strict := int64(bit(condition.Op == graph.Less || condition.Op == graph.Greater))
	for row, value := range values {
		if value != null {
			values[row] = t.operand(value) + strict
		} else if !condition.OpenEnded || t.kind == differs {
			values[row] = never
		}
	}
	return t
}

func (m *Matcher) readGrades(ctx context.Context, version graph.Version) ([]int64, error) {
	operands := m.operands(false, version.Column)
	terms, err := m.ordered(ctx, operands, operands)
	if err != nil {
		return nil, err
	}
	grades, err := collect(ctx, m.parent, terms[0])
	for row, value := range grades {
		if value == null {
			grades[row] = math.MaxInt64
		} else if version.Last {
			grades[row] = -value
		}
	}
	return grades, err
}

// regrade makes the grades of one key's parents stand for all the versions, not only for the first.
func (r *rules) regrade(rows []uint32) {
	compare := func(a, b uint32) (order int) {
		for i := 0; order == 0 && i < len(r.versions); i++ {
			order = cmp.Compare(r.versions[i][a], r.versions[i][b])
		}
		return order
	}
	slices.SortFunc(rows, compare)
	var grade int64
	for i, row := range rows {
		// The grades are the first version's, so a row's is overwritten only after its last comparison.
		tiesWithNext := i+1 < len(rows) && compare(row, rows[i+1]) == 0
		r.grades[row] = grade
		grade += int64(bit(!tiesWithNext))
	}
}

// candidate is a parent row, in a form that orders by preference.
type candidate struct {
	grade int64
	order uint32 // its row, counted from the end if the last is preferred
}

// nobody comes after every parent.
var nobody = candidate{math.MaxInt64, math.MaxUint32}

func (a candidate) before(b candidate) bool {
	return a.grade < b.grade || a.grade == b.grade && a.order < b.order
}

func (r *rules) candidate(row uint32) candidate {
	c := candidate{order: r.order(row)}
	if r.grades != nil {
		c.grade = r.grades[row]
	}
	return c
}

// order turns a row into a candidate's order, and back.
func (r *rules) order(row uint32) uint32 {
	if r.onMultiple == graph.MultipleLast {
		return math.MaxUint32 - 1 - row
	}
	return row
}

// mindsTies reports whether the outcome depends on the runner-up.
func (r *rules) mindsTies() bool {
	return r.onMultiple == graph.MultipleError || r.onMultiple == graph.MultipleNone
}

// settle returns the slot of a child row, given its two best parents. Either may be nobody.
func (r *rules) settle(best, second candidate) uint32 {
	switch {
	case best == nobody:
		return noParent
	case second == nobody || second.grade != best.grade || !r.mindsTies():
		return r.order(best.order) + 1
	case r.onMultiple == graph.MultipleNone:
		return noParent
	}
	return severalParents
}
