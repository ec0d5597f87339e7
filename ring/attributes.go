package ring

import (
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/link"
)

// attributeFeatures is the attributes of some accounts, as features of nodes that are named by their places. It is nil if none tells them apart.
func attributeFeatures(e *link.Evidence, accounts []int32) *feature.Table {
	t := &feature.Table{Nodes: ids.Numbers(len(accounts))}
	for i := 0; i < len(e.Traits) && e.Clues.Has(link.Attributes); i++ {
		if column, ok := attributeColumn(e.Traits[i], accounts); ok {
			t.Columns = append(t.Columns, column)
		}
	}
	if t.Columns == nil {
		return nil
	}
	return t
}

// attributeColumn has a category for each value that several of the accounts have. Numbers are categories too,
// as in the rest of the search: what marks a ring is one and the same age, not a near one.
func attributeColumn(trait *event.Trait, accounts []int32) (_ feature.Column, varies bool) {
	column, holders := feature.Column{Name: trait.Name, Kind: feature.Categorical}, make([]int, trait.Values.Len())
	for _, a := range accounts {
		if value := trait.Of[a]; value != ids.None {
			holders[value]++
		}
	}
	levels := make([]float64, len(holders))
	for value, count := range holders {
		if levels[value] = math.NaN(); count > 1 && count < len(accounts) {
			levels[value], column.Levels = float64(len(column.Levels)), append(column.Levels, trait.Values.At(int32(value)))
		}
	}
	for _, a := range accounts {
		level := math.NaN()
		if value := trait.Of[a]; value != ids.None {
			level = levels[value]
		}
		column.Values = append(column.Values, level)
	}
	return column, column.Levels != nil
}
