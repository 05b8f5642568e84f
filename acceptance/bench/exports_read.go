package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

func readJSON(_ *session, body []byte, _ []engine.Column) (engine.Answer, error) {
	return engine.DecodeAnswer(body)
}

func readObjects(_ *session, body []byte, columns []engine.Column) (engine.Answer, error) {
	var objects []map[string]any
	if err := engine.DecodeJSON(body, &objects); err != nil {
		return engine.Answer{}, err
	}
	rows := make([][]any, len(objects))
	for i, object := range objects {
		for _, column := range columns {
			rows[i] = append(rows[i], object[column.Name])
		}
	}
	return engine.NewAnswer(columns, rows)
}

func readCSV(_ *session, body []byte, columns []engine.Column) (engine.Answer, error) {
	records, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	if err != nil {
		return engine.Answer{}, err
	}
	return belowHeader(records, columns)
}

// belowHeader reads a grid of text in which an empty cell is null.
func belowHeader(records [][]string, columns []engine.Column) (engine.Answer, error) {
	var rows [][]any
	for _, record := range records[min(1, len(records)):] {
		row := make([]any, max(len(record), len(columns)))
		for i, cell := range record {
			if cell != "" {
				row[i] = cell
			}
		}
		rows = append(rows, row)
	}
	return engine.NewAnswer(columns, rows)
}

func readParquet(s *session, body []byte, _ []engine.Column) (engine.Answer, error) {
	file := s.dir.path("export.parquet")
	defer os.Remove(file)
	if err := os.WriteFile(file, body, 0o600); err != nil {
		return engine.Answer{}, err
	}
	return s.duck.Query("FROM " + engine.Quote(file))
}

func readArrow(_ *session, body []byte, columns []engine.Column) (engine.Answer, error) {
	reader, err := ipc.NewReader(bytes.NewReader(body))
	if err != nil {
		return engine.Answer{}, err
	}
	defer reader.Release()
	var rows [][]any
	for reader.Next() {
		batch := reader.RecordBatch()
		for i := range int(batch.NumRows()) {
			var row []any
			for _, values := range batch.Columns() {
				row = append(row, arrowText(values, i))
			}
			rows = append(rows, row)
		}
	}
	if err := reader.Err(); err != nil {
		return engine.Answer{}, err
	}
	return engine.NewAnswer(columns, rows)
}

func arrowText(values arrow.Array, i int) any {
	if values.IsNull(i) {
		return nil
	}
	switch v := values.(type) {
	case *array.Timestamp:
		return v.Value(i).ToTime(v.DataType().(*arrow.TimestampType).Unit).Format(time.RFC3339Nano)
	case *array.Decimal128:
		return v.Value(i).ToString(v.DataType().(*arrow.Decimal128Type).Scale)
	}
	return values.ValueStr(i)
}

// readSheet reads cells by their place in the row, as joinmap writes them: with no references and no shared strings.
func readSheet(_ *session, body []byte, columns []engine.Column) (engine.Answer, error) {
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return engine.Answer{}, err
	}
	part, err := archive.Open("xl/worksheets/sheet1.xml")
	if err != nil {
		return engine.Answer{}, err
	}
	defer part.Close()
	var sheet struct {
		Rows []struct {
			Cells []struct {
				Number string `xml:"v"`
				Text   string `xml:"is>t"`
			} `xml:"c"`
		} `xml:"sheetData>row"`
	}
	if err := xml.NewDecoder(part).Decode(&sheet); err != nil {
		return engine.Answer{}, err
	}
	records := make([][]string, len(sheet.Rows))
	for i, row := range sheet.Rows {
		for _, cell := range row.Cells {
			records[i] = append(records[i], cmp.Or(cell.Number, cell.Text))
		}
	}
	return belowHeader(records, columns)
}
