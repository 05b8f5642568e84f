package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
)

//go:embed workloads/tpch.json
var tpchWorkload []byte

func (b *bench) tpch() (dataset, []query, error) {
	var workload struct {
		Generate []string
		Model    model
		Queries  []query
	}
	err := json.Unmarshal(tpchWorkload, &workload)
	return dataset{name: "tpch", scale: b.scale, generate: strings.Join(workload.Generate, ";"), model: workload.Model}, workload.Queries, err
}

func (b *bench) tpchSuite() error {
	data, queries, err := b.tpch()
	if err != nil {
		return err
	}
	return b.with(data, func(s *session) error { return s.timeQueries(fmt.Sprintf("TPC-H, scale %g", b.scale), queries) })
}

func (b *bench) shuffledSuite() error {
	data, queries, err := b.tpch()
	if err != nil {
		return err
	}
	data.name, data.order = "shuffled", "ORDER BY hash(rowid)"
	return b.with(data, func(s *session) error {
		return s.timeQueries(fmt.Sprintf("TPC-H with every table shuffled, scale %g", b.scale), queries)
	})
}
