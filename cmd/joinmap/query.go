package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/joinmap/joinmap/api/client"
)

const tableFormat = "table"

// clauseFlags are the flags that each give a part of the query.
var clauseFlags = []string{"from", "where", "having", "order-by", "limit", "offset", "distinct", "timezone", "param"}

type queryCommand struct {
	connection
	query        client.Query
	params       []string
	file, format string
	explain, raw bool
}

func newQueryCommand() *cobra.Command {
	var q queryCommand
	cmd := &cobra.Command{
		Use:   "query SCHEMA [EXPRESSION]...",
		Short: "Run a query and print its answer",
		Example: `  joinmap query shop --from lines order.customer.country.name 'sum(price * qty) as revenue' --order-by 'revenue desc'
  joinmap query shop --file revenue.json --format parquet > revenue.parquet`,
		Args: cobra.MinimumNArgs(1),
		RunE: q.run,
	}
	flags := cmd.Flags()
	q.addFlags(flags)
	q.query = client.Query{
		From:     flags.String("from", "", "the base `table`"),
		Where:    flags.String("where", "", "`condition` on rows"),
		Having:   flags.String("having", "", "`condition` on groups"),
		Limit:    flags.Int("limit", 0, "the most rows to print"),
		Offset:   flags.Int("offset", 0, "rows to skip"),
		Distinct: flags.Bool("distinct", false, "print equal rows once"),
		Timezone: flags.String("timezone", "", "IANA time `zone` (default UTC)"),
	}
	flags.StringArrayVar(&q.query.OrderBy, "order-by", nil, "sort `key`, such as 'revenue desc'; repeatable")
	flags.StringArrayVar(&q.params, "param", nil, "`NAME=VALUE` for :NAME, read as JSON or else as text; repeatable")
	flags.StringVarP(&q.file, "file", "f", "", "read the whole query as JSON from this `file` (- for standard input)")
	flags.StringVar(&q.format, "format", tableFormat, "table, json, objects, csv, arrow, parquet or xlsx")
	flags.BoolVar(&q.explain, "explain", false, "print the equivalent SQL instead of rows; with --format json, the plan too")
	flags.BoolVar(&q.raw, "raw", false, "in CSV, do not guard text that a spreadsheet would run")
	return cmd
}

func (q *queryCommand) run(cmd *cobra.Command, args []string) error {
	body, err := q.body(cmd.Flags(), cmd.InOrStdin(), args[1:])
	if err != nil {
		return err
	}
	server, err := q.open()
	if err != nil {
		return err
	}
	params := client.RunQueryParams{Explain: &q.explain, Raw: &q.raw}
	if q.format != tableFormat {
		params.Format = &q.format
	}
	response, err := server.RunQueryWithBody(cmd.Context(), args[0], &params, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := q.print(cmd.OutOrStdout(), response.Body); err != nil {
		return fmt.Errorf("the answer is not whole: %w", err)
	}
	return nil
}

func (q *queryCommand) print(out io.Writer, answer io.Reader) error {
	switch {
	case q.format != tableFormat:
		_, err := io.Copy(out, answer)
		return err
	case q.explain:
		var explanation client.Explanation
		if err := json.NewDecoder(answer).Decode(&explanation); err != nil {
			return err
		}
		_, err := fmt.Fprintln(out, printable(explanation.SQL, "\n"))
		return err
	}
	return printTable(out, answer)
}

// body returns the query as JSON.
func (q *queryCommand) body(flags *pflag.FlagSet, stdin io.Reader, selected []string) ([]byte, error) {
	switch {
	case q.file == "" && len(selected) == 0:
		return nil, errors.New("nothing to select; give expressions after the schema, or --file")
	case q.file != "" && (len(selected) > 0 || slices.ContainsFunc(clauseFlags, flags.Changed)):
		return nil, errors.New("--file holds the whole query; give no expressions or clauses with it")
	case q.file == "-":
		return io.ReadAll(stdin)
	case q.file != "":
		return os.ReadFile(q.file)
	}
	query := q.query
	query.Select = selected
	for name, clause := range map[string]**string{"from": &query.From, "where": &query.Where, "having": &query.Having, "timezone": &query.Timezone} {
		if !flags.Changed(name) {
			*clause = nil
		}
	}
	if !flags.Changed("limit") {
		query.Limit = nil
	}
	query.Params = map[string]json.RawMessage{}
	for _, param := range q.params {
		name, text, ok := strings.Cut(param, "=")
		if !ok {
			return nil, fmt.Errorf("--param %q is not NAME=VALUE", param)
		}
		value := []byte(text)
		if !json.Valid(value) {
			value, _ = json.Marshal(text) // a string always encodes
		}
		query.Params[name] = value
	}
	return json.Marshal(query)
}
