package generate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// ModeNames are the modes of Multimode, and ModePairs its relations.
var (
	ModeNames = [3]string{"account", "device", "merchant"}
	ModePairs = [3][2]int{{0, 1}, {0, 2}, {1, 2}}
)

// Multimode makes snapshots of three modes, each in groups. Any two nodes of different modes are linked with the
// probability of their groups. At each step some nodes move to another group, and the probabilities drift.
//
// Paper: Tang, Liu, Zhang and Nazeri (KDD 2008). It does not state the number of snapshots, the first probabilities or the drift.
// Cost: O(edges + nodes × groups) time.
type Multimode struct {
	Sizes, Groups []int // by mode
	Snapshots     int
	Moving        []float64 // the least and the most of a mode's nodes that move in a step, as shares
	Drift         float64   // the deviation of a probability's step
	Noise         float64   // this share of the cells is set to 0, and then this share to 1
	MeanDegree    float64   // 0, or what all probabilities are scaled to give
	// Paired starts from 1 for each group and one partner in each other mode, and 0.02 otherwise, not from even draws.
	// A sparse network needs that for its groups to show.
	Paired bool
	Seed   uint64
}

// DefaultMultimode returns the default settings.
func DefaultMultimode() Multimode {
	return Multimode{Sizes: []int{50, 100, 200}, Groups: []int{2, 3, 4}, Snapshots: 10, Moving: []float64{0.2, 0.5}, Drift: 0.05, Seed: 1}
}

// Validate checks that the settings are in range.
func (o Multimode) Validate() error {
	if len(o.Sizes) != 3 || len(o.Groups) != 3 || len(o.Moving) < 1 || len(o.Moving) > 2 {
		return errors.New("--sizes and --groups take three numbers each, and --moving one or two")
	}
	edges := o.MeanDegree * float64(sum(o.Sizes)) / 2
	for _, pair := range ModePairs {
		if o.MeanDegree == 0 {
			edges += float64(o.Sizes[pair[0]]) * float64(o.Sizes[pair[1]]) * (1 + o.Noise) / 2
		}
	}
	return cmp.Or(allInRange("sizes", o.Sizes, 1, MaxNodes/3), allInRange("groups", o.Groups, 1, 100), inRange("snapshots", o.Snapshots, 1, min(1000, maxSeats/max(1, sum(o.Sizes)))),
		allInRange("moving", o.Moving, 0, 1), inRange("drift", o.Drift, 0, 1), inRange("noise", o.Noise, 0, 1), inRange("mean-degree", o.MeanDegree, 0, MaxNodes),
		withinEdgeLimit(edges*float64(o.Snapshots), "--sizes or --snapshots, or give --mean-degree"))
}

// Evolving is what Multimode made. Each mode's nodes are numbered from 0.
type Evolving struct {
	Edges [3][]graph.Edges     // by relation and snapshot
	Truth [3][]graph.Partition // by mode and snapshot
}

// Generate makes the snapshots. More of them leave the earlier ones as they were, and the noise leaves the groups as they were.
func (o Multimode) Generate(ctx context.Context) (*Evolving, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	e, stream := &Evolving{}, work.Stream(o.Seed, layoutStream)
	random := rand.New(&stream)
	var chances [3][]float64
	for t := range o.Snapshots {
		work.Report(ctx, "linking", int64(t), int64(o.Snapshots))
		for mode := range e.Truth {
			e.Truth[mode] = append(e.Truth[mode], o.nextGroups(mode, e.Truth[mode], random))
		}
		var sets [3]pairs
		var expected float64
		for r, pair := range ModePairs {
			chances[r] = o.nextChances(pair, chances[r], random)
			own := o.pairsOf(e.Truth[pair[0]][t], e.Truth[pair[1]][t], o.Groups[pair[1]], chances[r])
			for row := range own.rows {
				_, partners, p := own.row(row)
				expected += p * float64(len(partners))
			}
			sets[r] = own
		}
		for r, set := range sets {
			if whole := set.row; o.MeanDegree > 0 && expected > 0 {
				set.row = func(i int) (int32, []int32, float64) {
					u, partners, p := whole(i)
					return u, partners, min(1, p*o.MeanDegree*float64(sum(o.Sizes))/2/expected)
				}
			}
			pieces, err := drawPairs(ctx, uint64(work.Stream(o.Seed, uint64(t), uint64(r))), set)
			if err != nil {
				return nil, err
			}
			var all graph.Edges
			for _, piece := range pieces {
				all.Sources, all.Targets = append(all.Sources, piece.Sources...), append(all.Targets, piece.Targets...)
			}
			e.Edges[r] = append(e.Edges[r], all)
		}
	}
	return e, nil
}

func (o Multimode) nextGroups(mode int, earlier []graph.Partition, random *rand.Rand) graph.Partition {
	k, groups := o.Groups[mode], make(graph.Partition, o.Sizes[mode])
	if earlier == nil {
		for u := range groups {
			groups[u] = random.Int32N(int32(k))
		}
		return groups
	}
	copy(groups, earlier[len(earlier)-1])
	share := o.Moving[0] + random.Float64()*(o.Moving[len(o.Moving)-1]-o.Moving[0])
	for _, u := range random.Perm(len(groups))[:int(math.Round(share*float64(len(groups))))] {
		groups[u] = (groups[u] + 1 + random.Int32N(int32(max(1, k-1)))) % int32(k)
	}
	return groups
}

func (o Multimode) nextChances(pair [2]int, earlier []float64, random *rand.Rand) []float64 {
	rows, cols := o.Groups[pair[0]], o.Groups[pair[1]]
	chances := make([]float64, rows*cols)
	for i := range chances {
		switch fewer := min(rows, cols); {
		case earlier != nil:
			chances[i] = min(1, max(0, earlier[i]+o.Drift*random.NormFloat64()))
		case !o.Paired:
			chances[i] = random.Float64()
		case i/cols%fewer == i%cols%fewer:
			chances[i] = 1
		default:
			chances[i] = 0.02
		}
	}
	return chances
}

// pairsOf has a row for each node and each group of the other mode.
func (o Multimode) pairsOf(own, other graph.Partition, groups int, chances []float64) pairs {
	members := append(other.Groups(), make([][]int32, groups)...)
	return pairs{rows: len(own) * groups, row: func(i int) (int32, []int32, float64) {
		u, k := i/groups, i%groups
		return int32(u), members[k], o.Noise + (1-o.Noise)*(1-o.Noise)*chances[int(own[u])*groups+k]
	}}
}

// RelationFile names the file of a relation.
func RelationFile(pair [2]int) string {
	return "edges." + ModeNames[pair[0]] + "-" + ModeNames[pair[1]] + ".csv"
}

// Files returns source,target,time for each relation, and truth.csv with time,mode,node,community. Time counts from 1.
func (e *Evolving) Files() (files []File) {
	var names [3]*ids.List
	var groups [][]int32
	for mode, history := range e.Truth {
		names[mode] = &ids.List{}
		for u := range history[0] {
			names[mode].Append(strconv.AppendInt([]byte(ModeNames[mode][:1]), int64(u), 10))
		}
	}
	for r, pair := range ModePairs {
		var sources, targets [][]int32
		for _, edges := range e.Edges[r] {
			sources, targets = append(sources, edges.Sources), append(targets, edges.Targets)
		}
		rows := table.NewRuns(sources)
		end := func(name string, mode int, cells [][]int32) table.Column {
			return table.Bytes(name, func(row int) []byte { t, i := rows.At(row); return names[mode].Bytes(cells[t][i]) })
		}
		files = append(files, File{Name: RelationFile(pair), Sheet: table.Sheet{Rows: rows.Len(), Columns: []table.Column{
			end("source", pair[0], sources), end("target", pair[1], targets), table.Int("time", func(row int) int { t, _ := rows.At(row); return t + 1 })}}})
	}
	for t := range e.Truth[0] {
		for _, history := range e.Truth {
			groups = append(groups, history[t])
		}
	}
	rows := table.NewRuns(groups)
	return append(files, File{Name: "truth.csv", Truth: true, Sheet: table.Sheet{Rows: rows.Len(), Columns: []table.Column{
		table.Int("time", func(row int) int { run, _ := rows.At(row); return run/3 + 1 }),
		table.Text("mode", func(row int) string { run, _ := rows.At(row); return ModeNames[run%3] }),
		table.Bytes("node", func(row int) []byte { run, u := rows.At(row); return names[run%3].Bytes(int32(u)) }),
		table.Int("community", func(row int) int { run, u := rows.At(row); return int(groups[run][u]) }),
	}}})
}
