package access

import (
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

// Roles is a set of roles.
type Roles uint8

// The roles.
const (
	Analyst Roles = 1 << iota
	SchemaManager
	Admin
)

var roleNames = []string{"analyst", "schema_manager", "admin"}

// ParseRoles reads the roles of a group.
func ParseRoles(names []string) (Roles, error) {
	var roles Roles
	for _, name := range names {
		at := slices.Index(roleNames, name)
		if at < 0 {
			return 0, schema.Errorf(schema.CodeInvalid, "unknown role %q; use %s", name, Analyst|SchemaManager|Admin)
		}
		roles |= 1 << at
	}
	return roles, nil
}

// String lists the roles as alternatives.
func (r Roles) String() string {
	var names []string
	for at, name := range roleNames {
		if r&(1<<at) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// Right is what a user may do with a schema. Each right includes the lesser ones.
type Right uint8

// The rights. Own cannot be granted: a schema's creator has it, and admins do.
const (
	NoRight Right = iota
	View
	Edit
	Own
)

var rightNames = []string{"none", "view", "edit", "own"}

func (r Right) String() string { return rightNames[r] }

// ParseRight reads the right of a grant.
func ParseRight(name string) (Right, error) {
	if at := slices.Index(rightNames, name); at == int(View) || at == int(Edit) {
		return Right(at), nil
	}
	return NoRight, schema.Errorf(schema.CodeInvalid, "unknown right %q; use view or edit", name)
}
