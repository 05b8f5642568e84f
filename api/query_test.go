package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

const revenue = `{"from":"orders","select":["customer.name","sum(total) as revenue"]}`

func TestAnswerFormats(t *testing.T) {
	admin := startShop(t, api.Config{})
	for format, want := range map[string][2]string{
		"json":    {"application/json", `"columns":[{"name":"name","type":"string"},{"name":"revenue","type":"decimal(38,0)"}]`},
		"objects": {"application/json", `{"name":"Bo","revenue":50}`},
		"csv":     {"text/csv", "Bo,50"},
		"arrow":   {"application/vnd.apache.arrow.stream", "revenue"},
		"parquet": {"application/vnd.apache.parquet", "PAR1"},
		"xlsx":    {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xl/"},
	} {
		if got := admin.ok("POST query?format="+format, revenue).has(want[1]).header.Get("Content-Type"); !strings.HasPrefix(got, want[0]) {
			t.Errorf("%s has type %s", format, got)
		}
	}
	admin.ok("POST query?explain=true", revenue).has("LEFT OUTER JOIN")
	const risky = `{"from":"orders","select":["'=1' as v"]}`
	admin.ok("POST query?format=csv", risky).has("'=1")
	admin.ok("POST query?format=csv&raw=true", risky).lacks("'")
}

// startLong adds the table long, whose last value alone is no number.
func startLong(t *testing.T, config api.Config) session {
	config.SegmentRows = 1 << 12
	admin := startShop(t, config)
	admin.ok("PUT tables/long/data", "v\n"+strings.Repeat("1234567890\n", 300_000)+"oops\n")
	return admin
}

func TestAnEarlyFailureIsAProblem(t *testing.T) {
	admin := startShop(t, api.Config{})
	for _, format := range []string{"json", "objects", "csv", "arrow", "parquet", "xlsx"} {
		failure := admin.call("POST query?format="+format, `{"from":"customers","select":["cast(name as integer)"]}`).fails(422, schema.CodeInvalid)
		if failure.header.Get("Content-Disposition") != "" {
			t.Errorf("%s: the problem is offered as a file", format)
		}
	}
}

func TestALateFailureCannotBeTakenForAWholeAnswer(t *testing.T) {
	admin := startLong(t, api.Config{})
	const query = `{"from":"long","select":["cast(v as integer)"]}`
	for _, version := range []string{"HTTP/1.1", "HTTP/1.0"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(admin.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST /v1/schemas/shop/query?format=csv %s\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
			version, admin.token, len(query), query)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			continue // the reset overtook the header
		}
		defer response.Body.Close()
		if size, err := io.Copy(io.Discard, response.Body); err == nil {
			t.Errorf("%s: %s with %d bytes ended as if whole", version, response.Status, size)
		}
	}
}

// wide is far more than a connection buffers: 300 MB.
var wide = `{"from":"long","select":["v || '` + strings.Repeat("x", 1000) + `'"]}`

func TestAQueryEndsWhenItsClientLeaves(t *testing.T) {
	admin := startLong(t, api.Config{})
	response, err := http.DefaultClient.Do(admin.request("POST query", strings.NewReader(wide)))
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatal(response, err)
	}
	response.Body.Close()
	admin.stop()
	if log := admin.log.String(); log != "" {
		t.Errorf("the server did not stop quietly: %s", log)
	}
}

func TestAStreamKeepsItsSnapshot(t *testing.T) {
	admin := startLong(t, api.Config{})
	response, err := http.DefaultClient.Do(admin.request("POST query?format=csv", strings.NewReader(`{"from":"long","select":["v || v || v || v || v || v as v"]}`)))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	admin.ok("DELETE tables/long", "")
	body, err := io.ReadAll(response.Body)
	if lines := strings.Count(string(body), "\n"); err != nil || lines != 300_002 {
		t.Errorf("got %d lines and %v", lines, err)
	}
}

func TestAQueryEndsAtItsTimeLimit(t *testing.T) {
	admin := startShop(t, api.Config{QueryTimeout: time.Nanosecond})
	admin.call("POST query", revenue).fails(504, schema.CodeTimeout).has("--query-timeout")
}

// BenchmarkSmallQuery measures a whole request over loopback, with the client in the same process.
func BenchmarkSmallQuery(b *testing.B) {
	reader := startShop(b, api.Config{}).user("ann", "analyst", "view")
	b.ReportAllocs()
	for b.Loop() {
		reader.ok("POST query", revenue)
	}
}
