package loader

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

// digestBytes is the length of ETags and fingerprints: 128 bits do not collide by chance.
const digestBytes = 16

// encode returns the JSON of one of this package's values, none of which can fail to have one.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// digest returns a hash of values that is the same in every process.
func digest(values ...any) string {
	sum := sha256.Sum256([]byte(encode(values)))
	return hex.EncodeToString(sum[:digestBytes])
}

func etagOf(values ...any) string { return `"` + digest(values...) + `"` }

// ETag returns a quoted tag that changes with the schema's own definition, or "" for nil.
func (s *Schema) ETag() string {
	if s == nil {
		return ""
	}
	return etagOf(s.Definition)
}

// ModelETag returns a quoted tag that changes with that of any table, join or formula in the schema.
func (s *Schema) ModelETag() string {
	tables := map[string]string{}
	for name, table := range s.Tables {
		tables[name] = table.ETag()
	}
	return etagOf(s.Model(), tables)
}

// ETag returns a quoted tag that changes with the table's definition and its uploaded rows, or "" for nil.
func (t *Table) ETag() string {
	switch {
	case t == nil:
		return ""
	case t.Definition.TakesUploads():
		return etagOf(t.Definition, t.manifest.Epoch, t.manifest.Rows)
	}
	return etagOf(t.Definition)
}

// ETag returns a quoted tag that changes with the join's definition, or "" for nil.
func (j *Join) ETag() string {
	if j == nil {
		return ""
	}
	return etagOf(j.Definition)
}

// ETag returns a quoted tag that changes with the formula's definition, or "" for nil.
func (f *Formula) ETag() string {
	if f == nil {
		return ""
	}
	return etagOf(f.Definition)
}

// checkPreconditions tests the change's headers against its object's ETag, which is "" if there is no such object.
func (c *Change) checkPreconditions(etag string) error {
	matches := func(header string) bool {
		for listed := range strings.SplitSeq(header, ",") {
			if listed = strings.TrimSpace(listed); etag != "" && (listed == "*" || listed == etag) {
				return true
			}
		}
		return false
	}
	_, isModel := c.Edit.(PutModel)
	isEmptyModel := isModel && etag == new(Schema).ModelETag()
	switch {
	case c.IfMatch != "" && !matches(c.IfMatch):
		return schema.Errorf(schema.CodePreconditionFailed,
			"cannot %s: it has changed or gone since the ETag in If-Match was read; read it again", c.describe())
	case matches(c.IfNoneMatch) && !isEmptyModel:
		return schema.Errorf(schema.CodePreconditionFailed,
			"cannot %s: it already exists; leave out If-None-Match to replace it", c.describe())
	}
	return nil
}

func (c *Change) describe() string { return c.Edit.describe(c.Schema) }
