package output

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"

	"github.com/joinmap/joinmap/schema"
)

// What Excel can open.
const (
	maxSheetRows    = 1<<20 - 1 // below the header
	maxSheetColumns = 1 << 14
	maxCellLength   = 1<<15 - 1 // in UTF-16 units
)

const (
	xmlHead       = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	openXML       = "http://schemas.openxmlformats.org/"
	sheetXMLNS    = ` xmlns="` + openXML + `spreadsheetml/2006/main"`
	relationTypes = openXML + "officeDocument/2006/relationships"
	relationsHead = xmlHead + `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// fixedParts are the files of a workbook that do not depend on the answer.
var fixedParts = [][2]string{
	{"[Content_Types].xml", xmlHead + `<Types xmlns="` + openXML + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentTypes + `worksheet+xml"/></Types>`},
	{"_rels/.rels", relationsHead + `<Relationship Id="rId1" Type="` + relationTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", xmlHead + `<workbook` + sheetXMLNS + ` xmlns:r="` + relationTypes + `">` +
		`<sheets><sheet name="Answer" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", relationsHead +
		`<Relationship Id="rId1" Type="` + relationTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relationTypes + `/styles" Target="styles.xml"/></Relationships>`},
}

// writeXLSX holds the sheet back until it is whole, so that an answer that does not fit can still be refused.
func writeXLSX(w io.Writer, a Answer) (err error) {
	if len(a.Columns) > maxSheetColumns {
		return tooLargeForXLSX("the answer has more than the %d columns of a sheet", maxSheetColumns)
	}
	var (
		styles sheetStyles
		sheet  spool
		entry  = zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, ReaderVersion: zipVersion, ModifiedDate: zipEpoch}
	)
	defer func() { err = errors.Join(err, sheet.Close()) }()
	head, rows := a.sheetLayout(&styles)
	err = a.eachPage(textPageBytes, func(p *page) (func() error, error) {
		if err := a.checkSheetLimits(p); err != nil {
			return nil, err
		}
		if p.scratch = p.scratch[:0]; p.firstRow == 0 {
			p.scratch = append(p.scratch, head...)
		}
		if p.scratch = rows.appendRows(p.scratch, p); p.last {
			p.scratch = append(p.scratch, `</sheetData></worksheet>`...)
		}
		return func() error {
			entry.CRC32 = crc32.Update(entry.CRC32, crc32.IEEETable, p.scratch)
			entry.UncompressedSize64 += uint64(len(p.scratch))
			entry.CompressedSize64 += uint64(len(p.out))
			return sheet.add(p.out)
		}, p.deflate()
	})
	if err != nil {
		return err
	}
	return writeWorkbook(w, styles.xml(), &entry, &sheet)
}

const (
	zipVersion = 20       // the first with deflate
	zipEpoch   = 1<<5 | 1 // 1980-01-01, so that one answer always gives one file
)

func writeWorkbook(w io.Writer, styles string, entry *zip.FileHeader, sheet *spool) error {
	archive := zip.NewWriter(w)
	for _, part := range append(fixedParts, [2]string{"xl/styles.xml", styles}) {
		text, size := []byte(part[1]), uint64(len(part[1]))
		file, err := archive.CreateRaw(&zip.FileHeader{
			Name: part[0], ReaderVersion: zipVersion, ModifiedDate: zipEpoch,
			CRC32: crc32.ChecksumIEEE(text), CompressedSize64: size, UncompressedSize64: size,
		})
		if err != nil {
			return err
		}
		if _, err := file.Write(text); err != nil {
			return err
		}
	}
	file, err := archive.CreateRaw(entry)
	if err != nil {
		return err
	}
	if err := sheet.copyTo(file); err != nil {
		return err
	}
	return archive.Close()
}

var deflaters = sync.Pool{New: func() any {
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return deflater
}}

// deflate compresses scratch into out. Each page ends on a whole byte, so that pages end to end are one stream.
func (p *page) deflate() error {
	deflater, out := deflaters.Get().(*flate.Writer), bytes.NewBuffer(p.out[:0])
	defer deflaters.Put(deflater)
	deflater.Reset(out)
	finish := deflater.Flush
	if p.last {
		finish = deflater.Close
	}
	_, err := deflater.Write(p.scratch)
	err = errors.Join(err, finish())
	p.out = out.Bytes()
	return err
}

// sheetLayout returns the sheet's XML up to the end of its header row, and the format of its other rows.
func (a Answer) sheetLayout(styles *sheetStyles) ([]byte, *rowFormat) {
	const columnWidth = 22 // characters: a date or a number that does not fit shows as ####
	head := fmt.Appendf(nil, xmlHead+`<worksheet`+sheetXMLNS+`><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`+
		`<cols><col min="1" max="%d" width="%d" customWidth="1"/></cols><sheetData><row>`, len(a.Columns), columnWidth)
	rows := &rowFormat{null: "<c/>", end: "</row>"}
	before := "<row>"
	for _, column := range a.Columns {
		head = appendSheetText(head, fmt.Sprintf("%.*s", maxCellLength/2, column.Name))
		rows.add(before, sheetCell(column.Type, a.zone(), styles))
		before = ""
	}
	return append(head, "</row>"...), rows
}

func (a Answer) checkSheetLimits(p *page) error {
	if p.firstRow+p.rows > maxSheetRows {
		return tooLargeForXLSX("the answer has more than the %d rows of a sheet", maxSheetRows)
	}
	for i, column := range a.Columns {
		if column.Type.Kind != schema.String {
			continue
		}
		for row, text := range p.columns[i].Strings {
			if len(text) > maxCellLength && len(utf16.Encode([]rune(text))) > maxCellLength {
				return tooLargeForXLSX("row %d of column %q has more than the %d characters of a cell", p.firstRow+row+1, column.Name, maxCellLength)
			}
		}
	}
	return nil
}

func tooLargeForXLSX(cause string, args ...any) error {
	return schema.Errorf(schema.CodeInvalid, "format xlsx: %s; ask for less, or for csv or parquet", fmt.Sprintf(cause, args...))
}

// sheetStyles lists the number formats that cells use. Style 0 is the general one.
type sheetStyles []string

// cellStart returns the XML that opens a number in a format.
func (s *sheetStyles) cellStart(format string) string {
	if !slices.Contains(*s, format) {
		*s = append(*s, format)
	}
	return fmt.Sprintf(`<c s="%d"><v>`, slices.Index(*s, format)+1)
}

func (s *sheetStyles) xml() string {
	const firstCustomFormat = 164
	var formats, cells strings.Builder
	for i, format := range *s {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustomFormat+i, format)
		fmt.Fprintf(&cells, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstCustomFormat+i)
	}
	return fmt.Sprintf(xmlHead+`<styleSheet`+sheetXMLNS+`><numFmts count="%d">%s</numFmts>`+
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		len(*s), formats.String(), len(*s)+1, cells.String())
}
