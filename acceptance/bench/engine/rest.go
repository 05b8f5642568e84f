package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

// Problem is a request's refusal.
type Problem struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Code, p.Detail) }

// Stream sends body, as JSON unless it is nil, and copies the whole answer to out. A refusal is a *Problem.
func (s *Server) Stream(method, path string, body any, out io.Writer) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	return s.authorized(method, path, "application/json", &encoded, out)
}

// Append posts a file to a table's data.
func (s *Server) Append(path, file string) error {
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return s.authorized(http.MethodPost, path, "application/octet-stream", content, io.Discard)
}

func (s *Server) authorized(method, path, contentType string, body io.Reader, out io.Writer) error {
	request, err := http.NewRequest(method, s.url+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", contentType)
	return s.send(request, out)
}

func (s *Server) send(request *http.Request, out io.Writer) error {
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		problem := &Problem{Status: response.StatusCode}
		if err := json.NewDecoder(response.Body).Decode(problem); err != nil {
			problem.Detail = err.Error()
		}
		return fmt.Errorf("%s %s: %w", request.Method, request.URL.Path, problem)
	}
	_, err = io.Copy(out, response.Body)
	return err
}

// Call is Stream into memory.
func (s *Server) Call(method, path string, body any) ([]byte, error) {
	var answer bytes.Buffer
	err := s.Stream(method, path, body, &answer)
	return answer.Bytes(), err
}

// SchemaPath is the path of a schema's resource.
func SchemaPath(schema string) string { return "/v1/schemas/" + schema }

// QueryPath is where a schema's queries go.
func QueryPath(schema string) string { return SchemaPath(schema) + "/query" }

// Load creates a schema and puts its model, which loads its tables and builds its maps.
func (s *Server) Load(schema string, model any) error {
	if _, err := s.Call(http.MethodPut, SchemaPath(schema), struct{}{}); err != nil {
		return err
	}
	_, err := s.Call(http.MethodPut, SchemaPath(schema)+"/model", model)
	return err
}

// Query returns the answer to a query.
func (s *Server) Query(schema string, query any) (Answer, error) {
	body, err := s.Call(http.MethodPost, QueryPath(schema), query)
	if err != nil {
		return Answer{}, err
	}
	return DecodeAnswer(body)
}

// Debug copies a page of the server's debug listener (expvar and pprof) to out.
func (s *Server) Debug(path string, out io.Writer) error {
	request, err := http.NewRequest(http.MethodGet, s.debugURL+path, nil)
	if err != nil {
		return err
	}
	return s.send(request, out)
}

// Heap returns the bytes of Go heap that the server has in use, garbage included.
func (s *Server) Heap() (uint64, error) {
	var page bytes.Buffer
	if err := s.Debug("/debug/vars", &page); err != nil {
		return 0, err
	}
	var vars struct{ Memstats struct{ HeapInuse uint64 } }
	err := json.Unmarshal(page.Bytes(), &vars)
	return vars.Memstats.HeapInuse, err
}
