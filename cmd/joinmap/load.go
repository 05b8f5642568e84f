package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/joinmap/joinmap/api/client"
	"github.com/joinmap/joinmap/loader/source"
)

const fileContentType = "application/octet-stream"

type loadCommand struct {
	connection
	file, format string
	appends      bool
}

func newLoadCommand() *cobra.Command {
	var l loadCommand
	cmd := &cobra.Command{
		Use:   "load SCHEMA [TABLE]...",
		Short: "Upload a file to a table, or read tables' sources again",
		Example: `  joinmap load shop orders --file orders.csv   # replace the rows, creating the table if need be
  joinmap load shop                            # read every source of the schema again`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case l.file == "" && (l.appends || l.format != ""):
				return errors.New("--append and --format need --file")
			case l.file == "":
				return l.reload(cmd, args[0], args[1:])
			case len(args) != 2:
				return errors.New("--file needs a schema and one table")
			}
			return l.upload(cmd, args[0], args[1])
		},
	}
	flags := cmd.Flags()
	l.addFlags(flags)
	flags.StringVarP(&l.file, "file", "f", "", "the `file` to upload (- for standard input)")
	flags.StringVar(&l.format, "format", "", "csv or parquet (default by the file's extension, else csv)")
	flags.BoolVar(&l.appends, "append", false, "add the file's rows to the table's")
	return cmd
}

func (l *loadCommand) upload(cmd *cobra.Command, schemaName, tableName string) error {
	server, err := l.open()
	if err != nil {
		return err
	}
	body := cmd.InOrStdin()
	if l.file != "-" {
		file, err := os.Open(l.file)
		if err != nil {
			return err
		}
		defer file.Close()
		body = file
	}
	byExtension, _ := source.FormatOf(l.file) // empty if it is unknown
	format := cmp.Or(l.format, byExtension, "csv")

	var table *client.Table
	if l.appends {
		answer, err := server.AppendDataWithBodyWithResponse(cmd.Context(), schemaName, tableName, &client.AppendDataParams{Format: &format}, fileContentType, body)
		if err != nil {
			return err
		}
		table = answer.JSON200
	} else {
		answer, err := server.PutDataWithBodyWithResponse(cmd.Context(), schemaName, tableName, &client.PutDataParams{Format: &format}, fileContentType, body)
		if err != nil {
			return err
		}
		table = cmp.Or(answer.JSON200, answer.JSON201)
	}
	if table == nil || table.Status == nil {
		return fmt.Errorf("%s did not answer with a table; check --url", l.url)
	}
	for _, warning := range table.Status.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", printable(warning, ""))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s.%s has %d rows and %d columns\n", schemaName, tableName, table.Status.Rows, len(table.Status.Columns))
	return err
}

func (l *loadCommand) reload(cmd *cobra.Command, schemaName string, tables []string) error {
	server, err := l.open()
	if err != nil {
		return err
	}
	var load client.Load
	if len(tables) > 0 {
		load.Tables = tables
	}
	answer, err := server.CreateLoadWithResponse(cmd.Context(), schemaName, nil, load)
	if err != nil {
		return err
	}
	if answer.JSON200 == nil {
		return fmt.Errorf("%s did not answer with a plan; check --url", l.url)
	}
	if len(answer.JSON200.Rebuild) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "nothing to load")
	}
	for _, step := range answer.JSON200.Rebuild {
		fmt.Fprintf(cmd.OutOrStdout(), "rebuilt %s of %s\n", step.Kind, printable(step.Object, ""))
	}
	return nil
}
