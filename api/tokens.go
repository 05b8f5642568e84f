package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/joinmap/joinmap/internal/access"
	"github.com/joinmap/joinmap/internal/catalog"
	"github.com/joinmap/joinmap/schema"
)

func shownToken(token *access.Token) schema.Token {
	return schema.Token{ID: &token.ID, Description: token.Description, CreatedAt: &token.CreatedAt}
}

func findToken(directory *access.Directory, user, id string) (*access.Token, error) {
	if token := directory.TokensOf(user)[id]; token != nil {
		return token, nil
	}
	// The id is not repeated, in case a secret was given for it.
	return nil, schema.Errorf(schema.CodeNotFound, "user %q has no token with that id; list the user's tokens", user)
}

func (h *handlers) ListTokens(c echo.Context, user string, params ListTokensParams) error {
	directory := visitOf(c).directory
	if _, err := directory.User(user); err != nil {
		return err
	}
	return respondPage(c, paging(params), directory.TokensOf(user), shownToken)
}

func (h *handlers) GetToken(c echo.Context, user, id string) error {
	token, err := findToken(visitOf(c).directory, user, id)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, shownToken(token))
}

func (h *handlers) CreateToken(c echo.Context, user string) error {
	wanted, err := decodeOptional[schema.Token](c)
	if err != nil {
		return err
	}
	if wanted.Token != nil || wanted.ID != nil {
		return schema.Errorf(schema.CodeInvalid, "the server chooses a token's id and secret; send at most a description")
	}
	var token *access.Token
	secret := access.NewSecret()
	err = h.editAccess(c, func(edit *catalog.AccessEdit) (err error) {
		token, err = edit.AddToken(user, secret, wanted.Description)
		return err
	})
	if err != nil {
		return err
	}
	shown := shownToken(token)
	shown.Token = &secret
	return respond(c, http.StatusCreated, shown)
}

func (h *handlers) DeleteToken(c echo.Context, user, id string) error {
	err := h.editAccess(c, func(edit *catalog.AccessEdit) error {
		edit.DeleteToken(id)
		_, err := findToken(edit.Before, user, id)
		return err
	})
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
