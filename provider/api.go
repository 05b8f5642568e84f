package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/joinmap/joinmap/api/client"
)

// The codes of problems that the provider acts on.
const (
	codeNotFound           = "not_found"
	codePreconditionFailed = "precondition_failed"
	codeUnauthorized       = "unauthorized"
)

// problem is a failure that a joinmap server reported.
type problem client.Problem

func (p *problem) Error() string { return fmt.Sprintf("%s (%s)", p.Detail, p.Code) }

func hasCode(err error, code string) bool {
	reported, ok := errors.AsType[*problem](err)
	return ok && reported.Code == code
}

func connect(address, token string) (*client.Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("the url %q is not a server's address, such as http://127.0.0.1:8080", address)
	}
	// Following a redirect would turn a PUT or a DELETE into a GET, which succeeds and changes nothing.
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	authorize := func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+token)
		return nil
	}
	return client.NewClient(address, client.WithHTTPClient(direct), client.WithRequestEditorFn(authorize))
}

// decode takes the results of a client call, and returns the answer's body or its problem.
func decode[T any](response *http.Response, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode == http.StatusNoContent:
		return value, err
	case response.StatusCode/100 == 2 && json.Unmarshal(body, &value) == nil:
		return value, nil
	}
	var reported problem
	if json.Unmarshal(body, &reported) == nil && reported.Code != "" {
		return value, &reported
	}
	return value, fmt.Errorf("%s answered %s, and not as a joinmap server does; check the provider's url",
		response.Request.URL.Redacted(), response.Status)
}

// succeeded is decode for answers without a body.
func succeeded(response *http.Response, err error) error {
	_, err = decode[struct{}](response, err)
	return err
}

// ifNoneMatch returns the precondition of a PUT: a create must not overwrite.
func ifNoneMatch[M any](prior *M) *string {
	if prior == nil {
		return new("*")
	}
	return nil
}
