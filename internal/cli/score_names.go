package cli

import (
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder"
)

// scoreLine is one figure of the output.
type scoreLine struct {
	name  string
	value any // a float64 is a score, a whole number a count
}

// namedScore ties a field of Scores to its name in every output, and to its definition in the help.
type namedScore struct {
	scoreLine
	meaning string
}

func scoreNamed(name string, value any, meaning string) namedScore {
	return namedScore{scoreLine{name, value}, meaning}
}

func graphScores(s ringfinder.Scores, overlap bool) []namedScore {
	modularity := scoreNamed("modularity", s.Modularity, "Σ [inside/m − γ·out·in/m²], with γ the --resolution")
	if overlap {
		modularity = scoreNamed("modularity_extended", s.ExtendedModularity, "in its place for overlaps: each node is split evenly among its communities (Shen)")
	}
	return []namedScore{
		modularity,
		scoreNamed("conductance", s.Conductance, "the mean of cut / min(volume, the rest's volume)"),
		scoreNamed("disconnected", s.Disconnected, "communities in more than one piece"),
		scoreNamed("conductance_volume", s.VolumeConductance, "the mean of cut / volume (Yang and Leskovec)"),
		scoreNamed("conductance_pooled", s.PooledConductance, "all cuts / all volumes (DMoN)"),
		scoreNamed("coverage", s.Coverage, "the share of weight inside communities"),
		scoreNamed("node_coverage", s.NodeCoverage, "the share of the graph's nodes that are in a community"),
	}
}

func partitionScores(s ringfinder.Scores) []namedScore {
	return []namedScore{
		scoreNamed("nmi", s.NMI, "mutual information / the arithmetic mean of the entropies"),
		scoreNamed("ari", s.ARI, "the adjusted Rand index"),
		scoreNamed("nmi_geometric", s.GeometricNMI, "mutual information / the geometric mean of the entropies"),
		scoreNamed("nmi_max", s.MaxNMI, "mutual information / the larger entropy"),
		scoreNamed("ami", s.AMI, "nmi, adjusted for chance"),
		scoreNamed("acc", s.ACC, "the share of nodes right under the best one-to-one matching"),
		scoreNamed("purity", s.Purity, "the share of nodes in their community's commonest class"),
		scoreNamed("f1_pairwise", s.PairwiseF1, "F1 over pairs of nodes"),
		scoreNamed("f1_dmon", s.DMoNF1, "DMoN's pairwise F1, from the largest cell of each row and column"),
		scoreNamed("f1_macro_matched", s.MacroF1, "the mean F1 of the true classes under the matching of acc"),
	}
}

func coverScores(s ringfinder.Scores) []namedScore {
	return []namedScore{
		scoreNamed("f1_best_match", s.BestMatchF1, "the mean of the next two"),
		scoreNamed("f1_from_truth", s.F1FromTruth, "the mean of each true community's best F1 with a found one"),
		scoreNamed("f1_from_found", s.F1FromFound, "the mean of each found community's best F1 with a true one"),
		scoreNamed("onmi_lfk", s.LFKONMI, "overlapping NMI of Lancichinetti, Fortunato and Kertész"),
		scoreNamed("onmi_mcdaid", s.McDaidONMI, "overlapping NMI of McDaid, Greene and Hurley, by the larger entropy"),
	}
}

func linesOf(scores []namedScore) (lines []scoreLine) {
	for _, score := range scores {
		lines = append(lines, score.scoreLine)
	}
	return lines
}

func defineScores(scores ...namedScore) string {
	var text strings.Builder
	for _, score := range scores {
		fmt.Fprintf(&text, "  %-20s %s\n", score.name, score.meaning)
	}
	return text.String()
}

// objectOf is the lines as JSON has them.
func objectOf(lines []scoreLine) map[string]any {
	object := map[string]any{}
	for _, line := range lines {
		if x, ok := line.value.(float64); ok {
			line.value = nullIfUndefined(x)
		}
		object[line.name] = line.value
	}
	return object
}
