package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

const adminToken = "a-token-for-the-tests-0123456789"

// session calls a real server on loopback as one user.
type session struct {
	t          testing.TB
	url, token string
	stop       func()           // stops the server; it also runs when the test ends
	log        *strings.Builder // the server's warnings and errors, to be read once it has stopped
}

// start serves a data folder, a new one unless config names it, and returns the admin's session.
func start(t testing.TB, config api.Config) session {
	t.Helper()
	if config.DataDir == "" {
		config.DataDir, config.AdminToken = t.TempDir(), adminToken
	}
	log := new(strings.Builder)
	config.Logger = slog.New(slog.NewTextHandler(io.MultiWriter(log, t.Output()), &slog.HandlerOptions{Level: slog.LevelWarn}))
	server, err := api.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		if err := errors.Join(<-served, server.Close()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return session{t, "http://" + listener.Addr().String(), config.AdminToken, stop, log}
}

// startShop adds the schema shop, whose orders are joined to customers.
func startShop(t testing.TB, config api.Config) session {
	t.Helper()
	admin := start(t, config)
	admin.fillShop()
	return admin
}

const customerJoin = `{"parent":"customers","conditions":[{"child":"customer_id","parent":"id"}]}`

func (s session) fillShop() {
	s.t.Helper()
	s.ok("PUT /v1/schemas/shop", `{}`)
	s.ok("PUT tables/customers/data", "id,name\n1,Ann\n2,Bo\n")
	s.ok("PUT tables/orders/data", "customer_id,total\n1,10\n2,20\n2,30\n")
	s.ok("PUT tables/orders/joins/customer", customerJoin)
}

// user creates a user in a group of the same name, which has a role and a right on shop unless those are empty.
func (s session) user(name, role, right string) session {
	s.t.Helper()
	roles, _ := json.Marshal(strings.Fields(role))
	s.ok("PUT /v1/groups/"+name, fmt.Sprintf(`{"roles":%s}`, roles))
	s.ok("PUT /v1/users/"+name, fmt.Sprintf(`{"groups":[%q]}`, name))
	if right != "" {
		s.ok("PUT grants/groups/"+name, fmt.Sprintf(`{"right":%q}`, right))
	}
	return s.as(*parse[schema.Token](s.ok("POST /v1/users/"+name+"/tokens", "")).Token)
}

func (s session) as(token string) session {
	s.token = token
	return s
}

// request builds "METHOD PATH", with the path under the schema shop unless it starts with a slash.
func (s session) request(line string, body io.Reader, headers ...string) *http.Request {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/v1/schemas/shop/" + path
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	return request
}

type reply struct {
	t          testing.TB
	line, body string
	status     int
	header     http.Header
}

func (s session) send(request *http.Request) reply {
	s.t.Helper()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply{s.t, request.Method + " " + request.URL.RequestURI(), strings.TrimSpace(string(body)), response.StatusCode, response.Header}
}

func (s session) call(line, body string, headers ...string) reply {
	s.t.Helper()
	return s.send(s.request(line, strings.NewReader(body), headers...))
}

// ok makes a call that must succeed.
func (s session) ok(line, body string, headers ...string) reply {
	s.t.Helper()
	r := s.call(line, body, headers...)
	if r.status/100 != 2 {
		s.t.Fatalf("%s: got %d %s", r.line, r.status, r.body)
	}
	return r
}

// wantRows checks the rows of a query on shop.
func (s session) wantRows(query, want string) {
	s.t.Helper()
	got, _ := json.Marshal(parse[schema.QueryResult](s.ok("POST query", query)).Rows)
	if string(got) != want {
		s.t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

// version returns the catalog's version, which every change raises.
func (s session) version() string {
	s.t.Helper()
	return parse[schema.QueryResult](s.ok("POST query", `{"from":"customers","select":["count(*)"]}`)).Snapshot
}

func parse[T any](r reply) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s: %v in %s", r.line, err, r.body)
	}
	return value
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%s: got %d %s, want %d", r.line, r.status, r.body, status)
	}
	return r
}

// fails checks that the reply is a whole problem with this status and code.
func (r reply) fails(status int, code schema.Code) reply {
	r.t.Helper()
	if r.is(status).status != status {
		return r
	}
	p := parse[schema.Problem](r)
	if r.header.Get("Content-Type") != "application/problem+json" ||
		p.Code != string(code) || p.Status != status || p.Type == "" || p.Title == "" || p.Detail == "" {
		r.t.Errorf("%s: got %s %s, want a problem with code %s", r.line, r.header.Get("Content-Type"), r.body, code)
	}
	return r
}

func (r reply) has(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s: %s is not in %s", r.line, text, r.body)
		}
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.t.Errorf("%s: %s is in %s", r.line, text, r.body)
		}
	}
	return r
}
