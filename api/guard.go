package api

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/joinmap/joinmap/internal/access"
	"github.com/joinmap/joinmap/loader"
	"github.com/joinmap/joinmap/schema"
)

// credentials is what a request claims, and what its operation asks of it.
type credentials struct {
	secret     string
	rule       access.Rule
	schemaName string // from the path, if it has one
}

// check returns the caller, if the directory lets them run the operation.
func (c credentials) check(directory *access.Directory) (*access.Caller, error) {
	caller, err := directory.Authenticate(c.secret)
	if err != nil {
		return nil, err
	}
	return caller, c.rule.Check(caller, c.schemaName)
}

// visit is a request that passed its guard, with the versions that it reads.
type visit struct {
	credentials
	view
	directory *access.Directory
}

const visitKey = "visit"

func visitOf(c echo.Context) *visit { return c.Get(visitKey).(*visit) }

// guard admits the requests that an operation's rule allows, and pins the published state while they run.
func (h *handlers) guard(rule access.Rule, parameters []string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		if rule.Public {
			return next
		}
		return func(c echo.Context) (err error) {
			// echo lets a parameter be empty, and the last one take the rest of the path.
			if slices.ContainsFunc(c.ParamValues(), func(name string) bool { return name == "" || strings.Contains(name, "/") }) {
				return echo.ErrNotFound
			}
			v := &visit{credentials: credentials{rule: rule}}
			if v.secret, err = bearerSecret(c.Request().Header.Get(echo.HeaderAuthorization)); err != nil {
				return err
			}
			if v.schemaName, err = url.PathUnescape(c.Param("schema")); err != nil {
				return err
			}
			var release func()
			if v.directory, v.state, release, err = h.pin(c.Request().Context()); err != nil {
				return err
			}
			defer release()
			if v.caller, err = v.check(v.directory); err != nil {
				return err
			}
			if err := checkQueryString(c.QueryString(), parameters); err != nil {
				return err
			}
			c.Set(visitKey, v)
			return next(c)
		}
	}
}

// pin returns the published state with rights that are no older, so that a grant on a deleted schema never opens its namesake.
func (h *handlers) pin(ctx context.Context) (*access.Directory, *loader.State, func(), error) {
	for {
		directory, err := h.access.Directory(ctx)
		if err != nil {
			return nil, nil, nil, err
		}
		state, release := h.loader.Current()
		if state.Version <= directory.Version {
			return directory, state, release, nil
		}
		release()
	}
}

func bearerSecret(header string) (string, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	if secret = strings.TrimSpace(secret); secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return "", schema.Errorf(schema.CodeUnauthorized, "the request has no token; send the header Authorization: Bearer TOKEN")
	}
	return secret, nil
}

// checkQueryString refuses what an operation would ignore: with a misspelt dry_run, it would change things.
func checkQueryString(text string, known []string) error {
	if text == "" {
		return nil
	}
	values, err := url.ParseQuery(text)
	if err != nil {
		return schema.Errorf(schema.CodeBadRequest, "the query string cannot be read: %v", err)
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return schema.Errorf(schema.CodeBadRequest,
				"unknown query parameter %.80q; this operation takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}
