package access

import (
	"slices"

	"github.com/joinmap/joinmap/schema"
)

// Directory is one version of all users, groups, tokens and rights. Nothing in it changes.
type Directory struct {
	Version int64
	Users   map[string]*User   // by folded name
	Groups  map[string]*Group  // by folded name
	Tokens  map[string]*Token  // by hash
	Schemas map[string]*Schema // by folded name
}

// User is a user as it was written.
type User struct {
	Name       string
	Definition schema.User
}

// Group is a group as it was written.
type Group struct {
	Name       string
	Definition schema.Group
	Roles      Roles
}

// Schema says who has rights on a schema.
type Schema struct {
	Owner  string // folded; empty once that user is deleted
	Grants map[Holder]Right
}

// HolderKind says whether a grant is to a user or to a group.
type HolderKind string

// The kinds of holder.
const (
	UserHolder  HolderKind = "user"
	GroupHolder HolderKind = "group"
)

// Holder is whom a grant is to.
type Holder struct {
	Kind HolderKind
	Key  string // the folded name
}

// User returns the named user, or an error that says there is none.
func (d *Directory) User(name string) (*User, error) {
	if user := d.Users[schema.Fold(name)]; user != nil {
		return user, nil
	}
	return nil, schema.Errorf(schema.CodeNotFound, "user %q does not exist; check the name, or create the user first", name)
}

// Group returns the named group, or an error that says there is none.
func (d *Directory) Group(name string) (*Group, error) {
	if group := d.Groups[schema.Fold(name)]; group != nil {
		return group, nil
	}
	return nil, schema.Errorf(schema.CodeNotFound, "group %q does not exist; check the name, or create the group first", name)
}

// HolderName returns a holder's name as it was written, or an error that says there is no such holder.
func (d *Directory) HolderName(holder Holder) (string, error) {
	if holder.Kind == UserHolder {
		user, err := d.User(holder.Key)
		if err != nil {
			return "", err
		}
		return user.Name, nil
	}
	group, err := d.Group(holder.Key)
	if err != nil {
		return "", err
	}
	return group.Name, nil
}

// Grants returns the grants on a schema, which may not exist.
func (d *Directory) Grants(schemaName string) map[Holder]Right {
	if s := d.Schemas[schema.Fold(schemaName)]; s != nil {
		return s.Grants
	}
	return nil
}

// TokensOf returns a user's tokens by id.
func (d *Directory) TokensOf(userName string) map[string]*Token {
	key, tokens := schema.Fold(userName), map[string]*Token{}
	for _, token := range d.Tokens {
		if token.User == key {
			tokens[token.ID] = token
		}
	}
	return tokens
}

// HasAdmin reports whether any token is an admin's.
func (d *Directory) HasAdmin() bool {
	for _, token := range d.Tokens {
		if d.caller(token).IsAdmin() {
			return true
		}
	}
	return false
}

// Authenticate returns the user whose token has this secret.
func (d *Directory) Authenticate(secret string) (*Caller, error) {
	token := d.Tokens[HashSecret(secret)]
	if token == nil {
		return nil, schema.Errorf(schema.CodeUnauthorized, "the token is unknown or revoked; ask an admin for a new one")
	}
	return d.caller(token), nil
}

func (d *Directory) caller(token *Token) *Caller {
	user := d.Users[token.User]
	caller := &Caller{Name: user.Name, directory: d, holders: []Holder{{UserHolder, token.User}}}
	for _, name := range user.Definition.Groups {
		key := schema.Fold(name)
		caller.roles |= d.Groups[key].Roles
		caller.holders = append(caller.holders, Holder{GroupHolder, key})
	}
	return caller
}

// Caller is an authenticated user, with the rights of one Directory.
type Caller struct {
	Name      string
	directory *Directory
	roles     Roles
	holders   []Holder // the user, then their groups
}

// IsAdmin reports whether the caller may do everything.
func (c *Caller) IsAdmin() bool { return c.roles&Admin != 0 }

// MayView reports whether a schema exists and the caller may know of it.
func (c *Caller) MayView(schemaName string) bool { return c.rightOn(schemaName) >= View }

// MayViewAll reports whether MayView holds for each schema.
func (c *Caller) MayViewAll(schemaNames []string) bool {
	return !slices.ContainsFunc(schemaNames, func(name string) bool { return !c.MayView(name) })
}

// rightOn returns the greatest right that the caller holds on a schema. Nobody has one on a schema that does not exist.
func (c *Caller) rightOn(schemaName string) Right {
	s := c.directory.Schemas[schema.Fold(schemaName)]
	if s == nil {
		return NoRight
	}
	if c.IsAdmin() || s.Owner == c.holders[0].Key {
		return Own
	}
	right := NoRight
	for _, holder := range c.holders {
		right = max(right, s.Grants[holder])
	}
	return right
}
