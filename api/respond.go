package api

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/joinmap/joinmap/schema"
)

const (
	headerETag        = "ETag"
	headerIfMatch     = "If-Match"
	headerIfNoneMatch = "If-None-Match"

	// maxPageItems keeps a page to a size that is quick to build and to send.
	maxPageItems = 1000
)

// setContent describes an answer, and gives the client until the deadline to read it.
func setContent(response *echo.Response, contentType string, deadline time.Time) {
	header := response.Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	header.Set(echo.HeaderCacheControl, "no-store")
	_ = http.NewResponseController(response).SetWriteDeadline(deadline) // fails only if the client has gone
}

func respond(c echo.Context, status int, value any) error {
	return respondAs(c, status, echo.MIMEApplicationJSON, value)
}

func respondAs(c echo.Context, status int, contentType string, value any) error {
	setContent(c.Response(), contentType, time.Now().Add(stallTimeout))
	c.Response().Status = status
	encoder := json.NewEncoder(c.Response())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// tagged is a definition with its ETag.
type tagged struct {
	value any
	etag  string
}

// respondRead answers a GET of a definition.
func respondRead(c echo.Context, found tagged) error {
	c.Response().Header().Set(headerETag, found.etag)
	if schema.ListsETag(listHeader(c, headerIfNoneMatch), found.etag) {
		return c.NoContent(http.StatusNotModified)
	}
	return respond(c, http.StatusOK, found.value)
}

// respondWritten answers a request that wrote a definition.
func respondWritten(c echo.Context, written tagged, created bool) error {
	c.Response().Header().Set(headerETag, written.etag)
	if created {
		return respond(c, http.StatusCreated, written.value)
	}
	return respond(c, http.StatusOK, written.value)
}

// listHeader returns a header whose value is a list, which may come on several lines.
func listHeader(c echo.Context, name string) string {
	return strings.Join(c.Request().Header.Values(name), ",")
}

// paging has the fields of every list operation's parameters, which convert to it.
type paging struct {
	Limit  *PageLimit
	Cursor *Cursor
}

// bounds returns the key after which the page starts, and its size.
func (p paging) bounds() (after string, limit int, err error) {
	limit = maxPageItems
	if p.Limit != nil {
		if limit = *p.Limit; limit < 1 || limit > maxPageItems {
			return "", 0, schema.Errorf(schema.CodeBadRequest, "limit is %d; give one from 1 to %d", limit, maxPageItems)
		}
	}
	key, err := base64.RawURLEncoding.DecodeString(valueOf(p.Cursor))
	if err != nil {
		return "", 0, schema.Errorf(schema.CodeBadRequest, "the cursor is not one that the server gave; use a page's next_cursor")
	}
	return string(key), limit, nil
}

// page is the shape of every list.
type page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// respondPage answers with a page of a collection, in the order of its keys. A cursor is the last key of its page, so
// that changes between pages neither skip nor repeat an item that stays.
func respondPage[V, T any](c echo.Context, p paging, byKey map[string]V, item func(V) T) error {
	after, limit, err := p.bounds()
	if err != nil {
		return err
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(byKey)), func(key string) bool { return key <= after })
	result := page[T]{Items: []T{}}
	if len(keys) > limit {
		keys = keys[:limit]
		result.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(keys[limit-1]))
	}
	for _, key := range keys {
		result.Items = append(result.Items, item(byKey[key]))
	}
	return respond(c, http.StatusOK, result)
}

// valueOf returns an optional value, or zero.
func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
