package cli

import (
	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// communitySheet has a row for each community, as its file lists it.
func communitySheet(found *graphio.Membership) table.Sheet {
	listed := found.Cover // --exclude replaces it later
	return table.Sheet{Name: "communities", Rows: listed.Len(), Columns: []table.Column{
		table.Bytes("community", func(c int) []byte { return found.Names.Bytes(int32(c)) }),
		table.Int("size", func(c int) int { return len(listed.Of(int32(c))) }),
	}}
}

type communityColumns func(each []ringfinder.CommunityScores) []table.Column

func (s *scoring) addColumns(cover *graph.Cover, options ringfinder.ScoreOptions, columns communityColumns) error {
	if !s.wantsSheet {
		return nil
	}
	each, err := ringfinder.ScoreCommunities(s.job.ctx, cover, options)
	s.sheet.Columns = append(s.sheet.Columns, columns(each)...)
	return err
}

func shapeColumns(each []ringfinder.CommunityScores) []table.Column {
	return []table.Column{
		table.Float("inside", func(c int) float64 { return each[c].Inside }),
		table.Float("cut", func(c int) float64 { return each[c].Cut }),
		table.Float("density", func(c int) float64 { return each[c].Density }),
		table.Float("conductance", func(c int) float64 { return each[c].Conductance }),
		table.Float("modularity", func(c int) float64 { return each[c].Modularity }),
		table.Int("pieces", func(c int) int { return each[c].Pieces }),
	}
}

func matchColumns(trueNames *ids.List) communityColumns {
	return func(each []ringfinder.CommunityScores) []table.Column {
		return []table.Column{
			table.Bytes("best_match", func(c int) []byte {
				if each[c].Truth == graph.Unassigned {
					return nil
				}
				return trueNames.Bytes(each[c].Truth)
			}),
			table.Float("precision", func(c int) float64 { return each[c].Precision }),
			table.Float("recall", func(c int) float64 { return each[c].Recall }),
			table.Float("f1", func(c int) float64 { return each[c].F1 }),
		}
	}
}
