package api

import (
	"github.com/labstack/echo/v4"

	"github.com/joinmap/joinmap/loader"
	"github.com/joinmap/joinmap/schema"
)

func (h *handlers) ListFormulas(c echo.Context, schemaName, tableName string, params ListFormulasParams) error {
	v := visitOf(c)
	table, err := v.findTable(schemaName, tableName)
	if err != nil {
		return err
	}
	formulas := readable(v.view, table.Formulas, func(formula *loader.Formula) any { return table.Node().Column(formula.Name) })
	return respondPage(c, paging(params), formulas, func(formula *loader.Formula) schema.Formula {
		shown := v.formula(table, formula)
		shown.Name = &formula.Name
		return shown
	})
}

func (h *handlers) GetFormula(c echo.Context, schemaName, tableName, name string, _ GetFormulaParams) error {
	v := visitOf(c)
	table, err := v.findTable(schemaName, tableName)
	if err != nil {
		return err
	}
	formula := table.Formula(name)
	if formula == nil {
		return schema.Errorf(schema.CodeNotFound, "table %s has no formula %q; list its formulas, or check the name", table, name)
	}
	if node := table.Node().Column(name); !v.mayRead(node) {
		return errHidden("formula " + node.String())
	}
	return respondRead(c, tagged{v.formula(table, formula), formula.ETag()})
}

func (h *handlers) PutFormula(c echo.Context, schemaName, tableName, name string, params PutFormulaParams) error {
	definition, err := decode[schema.Formula](c)
	if err != nil {
		return err
	}
	definition.Name = nil
	edit := loader.PutFormula{Table: tableName, Name: name, Definition: definition}
	return h.apply(c, change{edit: edit, dryRun: params.DryRun, written: func(v view) (tagged, error) {
		table := v.state.Schema(schemaName).Table(tableName)
		formula := table.Formula(name)
		return tagged{v.formula(table, formula), formula.ETag()}, nil
	}})
}

func (h *handlers) DeleteFormula(c echo.Context, _, table, name string, params DeleteFormulaParams) error {
	return h.apply(c, change{edit: loader.DeleteFormula{Table: table, Name: name}, dryRun: params.DryRun})
}
