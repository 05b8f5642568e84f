package loader

import "github.com/joinmap/joinmap/schema"

// ETag returns a quoted tag that changes with the schema's own definition, or "" for nil.
func (s *Schema) ETag() string {
	if s == nil {
		return ""
	}
	return schema.ETagOf(s.Definition)
}

// ModelETag returns a quoted tag that changes with that of any table, join or formula in the schema.
func (s *Schema) ModelETag() string {
	tables := map[string]string{}
	for name, table := range s.Tables {
		tables[name] = table.ETag()
	}
	return schema.ETagOf(s.Model(), tables)
}

// ETag returns a quoted tag that changes with the table's definition and its uploaded rows, or "" for nil.
func (t *Table) ETag() string {
	switch {
	case t == nil:
		return ""
	case t.Definition.TakesUploads():
		return schema.ETagOf(t.Definition, t.manifest.Epoch, t.manifest.Rows)
	}
	return schema.ETagOf(t.Definition)
}

// ETag returns a quoted tag that changes with the join's definition, or "" for nil.
func (j *Join) ETag() string {
	if j == nil {
		return ""
	}
	return schema.ETagOf(j.Definition)
}

// ETag returns a quoted tag that changes with the formula's definition, or "" for nil.
func (f *Formula) ETag() string {
	if f == nil {
		return ""
	}
	return schema.ETagOf(f.Definition)
}

// checkPreconditions tests the change's headers against its object's ETag, which is "" if there is no such object.
func (c *Change) checkPreconditions(etag string) error {
	ifNoneMatch := c.IfNoneMatch
	if _, isModel := c.Edit.(PutModel); isModel && etag == new(Schema).ModelETag() {
		ifNoneMatch = "" // a model with no tables is yet to be created
	}
	return schema.CheckPreconditions(c.describe(), c.IfMatch, ifNoneMatch, etag)
}

func (c *Change) describe() string { return c.Edit.describe(c.Schema) }
