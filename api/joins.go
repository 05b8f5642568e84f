package api

import (
	"github.com/labstack/echo/v4"

	"github.com/joinmap/joinmap/loader"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// respondJoins lists those of some joins that the caller may read.
func respondJoins(c echo.Context, p paging, joins []*graph.Join) error {
	v := visitOf(c)
	byKey := map[string]*graph.Join{}
	for _, node := range joins {
		if v.mayRead(node) {
			byKey[schema.Fold(node.String())] = node
		}
	}
	return respondPage(c, p, byKey, func(node *graph.Join) schema.Join {
		child := v.state.Schema(node.Child.Schema).Table(node.Child.Name)
		shown := v.join(child, child.Join(node.Name))
		shown.Name, shown.Child = &node.Name, new(child.String())
		return shown
	})
}

func (h *handlers) ListSchemaJoins(c echo.Context, schemaName string, params ListSchemaJoinsParams) error {
	var joins []*graph.Join
	for _, table := range visitOf(c).state.Snapshot.Graph.Tables {
		for _, join := range table.Joins {
			if schema.SameName(join.Child.Schema, schemaName) || schema.SameName(join.Parent.Schema, schemaName) {
				joins = append(joins, join)
			}
		}
	}
	return respondJoins(c, paging(params), joins)
}

func (h *handlers) ListJoins(c echo.Context, schemaName, tableName string, params ListJoinsParams) error {
	table, err := visitOf(c).findTable(schemaName, tableName)
	if err != nil {
		return err
	}
	return respondJoins(c, paging(params), table.Node().Joins)
}

func (h *handlers) GetJoin(c echo.Context, schemaName, tableName, name string, _ GetJoinParams) error {
	v := visitOf(c)
	table, err := v.findTable(schemaName, tableName)
	if err != nil {
		return err
	}
	join := table.Join(name)
	if join == nil {
		return schema.Errorf(schema.CodeNotFound, "table %s has no join %q; list its joins, or check the name", table, name)
	}
	if node := table.Node().Join(name); !v.mayRead(node) {
		return errHidden("join " + node.String())
	}
	return respondRead(c, tagged{v.join(table, join), join.ETag()})
}

func (h *handlers) PutJoin(c echo.Context, schemaName, tableName, name string, params PutJoinParams) error {
	definition, err := decode[schema.Join](c)
	if err != nil {
		return err
	}
	definition.Name, definition.Child = nil, nil
	edit := loader.PutJoin{Table: tableName, Name: name, Definition: definition}
	return h.apply(c, change{edit: edit, dryRun: params.DryRun, written: func(v view) (tagged, error) {
		table := v.state.Schema(schemaName).Table(tableName)
		join := table.Join(name)
		return tagged{v.join(table, join), join.ETag()}, nil
	}})
}

func (h *handlers) DeleteJoin(c echo.Context, _, table, name string, params DeleteJoinParams) error {
	return h.apply(c, change{edit: loader.DeleteJoin{Table: table, Name: name}, dryRun: params.DryRun})
}
