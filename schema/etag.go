package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// etagBytes is the length of an ETag's hash: 128 bits do not collide by chance.
const etagBytes = 16

// ETagOf returns a quoted tag that changes with the JSON of the values, and is the same in every process.
func ETagOf(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // definitions always have a JSON form
	return `"` + hex.EncodeToString(hash.Sum(nil)[:etagBytes]) + `"`
}

// ListsETag reports whether an If-Match or If-None-Match header covers an object's ETag, which is "" if there is no object.
func ListsETag(header, etag string) bool {
	for listed := range strings.SplitSeq(header, ",") {
		if listed = strings.TrimSpace(listed); etag != "" && (listed == "*" || listed == etag) {
			return true
		}
	}
	return false
}

// CheckPreconditions tests those headers, each of which may be empty, before an action such as "put table shop.orders".
func CheckPreconditions(action, ifMatch, ifNoneMatch, etag string) error {
	switch {
	case ifMatch != "" && !ListsETag(ifMatch, etag):
		return Errorf(CodePreconditionFailed, "cannot %s: it has changed or gone since the ETag in If-Match was read; read it again", action)
	case ListsETag(ifNoneMatch, etag):
		return Errorf(CodePreconditionFailed, "cannot %s: it already exists; leave out If-None-Match to replace it", action)
	}
	return nil
}
