package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

type scoreFlags struct {
	judgeFlags
	graph, exclude   string
	scores, positive string
	vectors          bool
	classify         metric.ClassifyOptions
}

func scoreCommand() *cobra.Command {
	f, none := &scoreFlags{classify: metric.DefaultClassifyOptions()}, ringfinder.Scores{}
	command := &cobra.Command{
		Use:   "score COMMUNITIES [--graph GRAPH] [--truth FILE]",
		Short: "Score communities, labels or vectors: modularity, NMI, F1, AUC and more",
		Long: `Scores a node,community file. Nodes are matched by id. Communities may overlap,
and a node whose community is empty is in none.

With --graph, where a node in no community counts as one of its own:
` + defineScores(slices.Insert(graphScores(none, false), 1, graphScores(none, true)[0])...) + `
With --truth, if neither file overlaps, over the nodes that both list:
` + defineScores(partitionScores(none)...) + `
With any --truth, taking each community as it is listed. The overlapping NMIs try
the pairs that share a node, and count the nodes in a community of either file:
` + defineScores(coverScores(none)...) + `
With --truth, for labels and for a file of node,score:
  accuracy             the share of nodes with the true label's name; unknown is wrong
  auc                  ROC AUC of --scores for --positive; a tie is a half, no score is lowest
  auc_macro            the mean ROC AUC of the p_LABEL columns, each label against the rest

With --truth, for vectors, by one-vs-rest logistic regression on random splits:
  micro_f1, macro_f1   F1 of all predictions, and the mean F1 of the labels
  micro_f1_sd, …       their standard deviations over the splits`,
		Example: `  ringfinder score communities.csv --graph edges.csv --truth truth.csv -o each.csv
  ringfinder score labelled.csv --truth truth.csv --exclude given.csv
  ringfinder score vectors.txt --truth truth.csv --train-share 0.1`,
		Args: needs(1, "one node,community file"),
	}
	flags := command.Flags()
	flags.StringVar(&f.graph, "graph", "", "`file` of the graph")
	flags.StringVar(&f.exclude, "exclude", "", "`file` of nodes to leave out of the scores against the truth, such as those given as labels")
	flags.StringVar(&f.scores, "scores", "", "`column` to rank by for auc (default: p_LABEL of the positive label, or score)")
	flags.StringVar(&f.positive, "positive", "", "true `label` that should rank high (default: the one of two that means fraud, or 1)")
	flags.BoolVar(&f.vectors, "vectors", false, "the file holds a vector for each node")
	flags.Float64Var(&f.classify.TrainShare, "train-share", f.classify.TrainShare, "for vectors, the `share` of labelled nodes to train on")
	flags.IntVar(&f.classify.Splits, "splits", f.classify.Splits, "for vectors, how many random splits to test")
	f.add(flags, "a row for each community")
	return computes(command, f.run)
}

func (f *scoreFlags) run(j *job, args []string) error {
	switch {
	case f.truth == "" && f.exclude+f.scores+f.positive != "":
		return usagef("--exclude, --scores and --positive need --truth")
	case !(f.classify.TrainShare > 0 && f.classify.TrainShare < 1):
		return usagef("--train-share must be between 0 and 1, not %v", f.classify.TrainShare)
	case f.classify.Splits < 1 || f.classify.Splits > mostRepeats:
		return usagef("--splits must be from 1 to %d, not %d", mostRepeats, f.classify.Splits)
	}
	if err := f.check(j, args[0], f.graph, f.exclude); err != nil {
		return err
	}
	found, vectors, err := graphio.ReadScored(j.ctx, args[0], graphio.ScoredOptions{Options: f.ForLists(), Scores: f.scores, Vectors: f.vectors})
	if err != nil {
		return err
	}
	s := &scoring{scoreFlags: f, job: j, found: found}
	if vectors != nil {
		err = s.classifyVectors(vectors)
	} else {
		j.warn(found.Notes...)
		err = s.judgeCommunities()
	}
	if err != nil {
		return err
	}
	j.doneComputing()
	if err := j.saveRejects(); err != nil {
		return err
	}
	if f.wantsSheet {
		if err := f.writeSheet(j, s.sheet); err != nil {
			return err
		}
	}
	return s.print()
}

// scoring is one run of score, and what it has to show so far.
type scoring struct {
	*scoreFlags
	job   *job
	found *graphio.Membership
	lines []scoreLine
	sheet table.Sheet
}

func (s *scoring) show(lines ...scoreLine) { s.lines = append(s.lines, lines...) }

// onlyScores is true of a file such as node,score.
func (s *scoring) onlyScores() bool { return s.found.Names.Len() == 0 && s.found.Scores != nil }

func (s *scoring) judgeCommunities() error {
	found := s.found
	if s.show(scoreLine{"nodes", found.Nodes.Len()}); s.onlyScores() {
		if s.truth == "" || s.graph != "" || s.wantsSheet {
			return usagef("a file of scores with no communities takes --truth, and neither --graph nor -o")
		}
		return s.againstTruth()
	}
	s.show(scoreLine{"communities", found.Names.Len()})
	if unassigned := found.Nodes.Len() - metric.Assigned(found.Partition); unassigned > 0 {
		s.show(scoreLine{"unassigned", unassigned})
	}
	if _, overlapping := found.Cover.Partition(); overlapping > 0 {
		s.show(scoreLine{"overlapping", overlapping})
	}
	s.sheet = communitySheet(found)
	if s.graph != "" {
		if err := s.againstGraph(); err != nil {
			return err
		}
	}
	if s.truth == "" {
		return nil
	}
	return s.againstTruth()
}

func (s *scoring) againstGraph() error {
	j, found := s.job, s.found
	g, err := s.readGraph(j, s.graph)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	_, others := found.Over(g.IDs)
	if g.Len() > 0 && others == found.Nodes.Len() {
		return fmt.Errorf("no node of the partition is in %s; ids are compared exactly", s.graph)
	}
	if missing := g.Len() - found.Nodes.Len() + others; missing > 0 {
		j.warn(fmt.Sprintf("the partition lacks %s of the graph; each counts as a community of its own", words.Count(missing, "node")))
	}
	if found.Overlap != nil {
		j.warn("communities overlap, so modularity_extended stands in for modularity")
	}
	cover, options := found.Cover.Renumbered(g.Len(), g.IDs.Match(found.Nodes)), ringfinder.ScoreOptions{Graph: g, Resolution: s.resolution}
	scores, err := ringfinder.ScoreCover(j.ctx, cover, options)
	s.show(scoreLine{"edges", g.EdgeCount()})
	s.show(linesOf(graphScores(scores, found.Overlap != nil))...)
	if err == nil {
		err = s.addColumns(cover, options, shapeColumns)
	}
	j.lap(&j.summary.Seconds.Compute)
	return err
}

func (s *scoring) againstTruth() error {
	j, found := s.job, s.found
	truth, err := s.readTruthWithoutExcluded(found.Nodes, "partition")
	if err != nil {
		return err
	}
	aligned := truth.CoverOver(found.Nodes)
	classes, overlapping := aligned.Partition()
	if lacking := metric.Assigned(classes[found.Nodes.Len():]); lacking > 0 && s.onlyScores() {
		j.warn(fmt.Sprintf("the scores lack %s of the truth; a node with no score ranks last", words.Count(lacking, "node")))
	} else if lacking > 0 {
		j.warn(fmt.Sprintf("the partition lacks %s of the truth; NMI, ARI and their like leave them out, while best-match F1, ONMI and AUC count them as missed", words.Count(lacking, "node")))
	}
	if s.onlyScores() {
		return s.judgeRanking(aligned, truth.Names)
	}
	options := ringfinder.ScoreOptions{TrueCover: aligned}
	scores, err := ringfinder.ScoreCover(j.ctx, found.Cover, options)
	if err != nil {
		return err
	}
	_, foundOverlapping := found.Cover.Partition()
	if s.show(scoreLine{"compared", scores.Compared}); overlapping+foundOverlapping == 0 {
		s.show(linesOf(partitionScores(scores))...)
		s.judgeNames(classes, truth.Names)
	} else {
		first := cmp.Or(found.Overlap, truth.Overlap)
		j.warn(fmt.Sprintf("%s:%d: %q is in a second community, so NMI, ARI and the other scores that need partitions are left out", first.File, first.Line, table.MaskCards(first.Value)))
	}
	s.show(linesOf(coverScores(scores))...)
	return cmp.Or(s.judgeRanking(aligned, truth.Names), s.addColumns(found.Cover, options, matchColumns(truth.Names)))
}

// readTruthWithoutExcluded takes the excluded nodes out of the found communities as well.
func (s *scoring) readTruthWithoutExcluded(nodes *ids.List, what string) (*graphio.Membership, error) {
	j := s.job
	defer j.lap(&j.summary.Seconds.Read)
	truth, err := s.readTruth(j, nodes, what)
	if err != nil || s.exclude == "" {
		return truth, err
	}
	excluded, err := graphio.ReadNodes(j.ctx, s.exclude, s.ForLists())
	if err != nil {
		return nil, err
	}
	if s.found != nil {
		s.found.Unassign(excluded)
	}
	count := truth.Unassign(excluded)
	if count == 0 {
		j.warn(fmt.Sprintf("no node of %s is in the truth; ids are compared exactly", s.exclude))
	}
	j.summary.Options["exclude"] = s.exclude
	s.show(scoreLine{"excluded", count})
	return truth, nil
}

func (s *scoring) print() error {
	j, all := s.job, objectOf(s.lines)
	for _, line := range s.lines {
		text := fmt.Sprint(line.value)
		if x, ok := line.value.(float64); ok {
			text, j.summary.Scores[line.name] = formatScore(x, 10), all[line.name]
		} else {
			j.summary.Counts[line.name] = line.value.(int)
		}
		if !s.json && !s.sheetIsAlone {
			printLine(j.out, "%-20s %s", line.name, text)
		}
	}
	if s.json {
		return writeJSON(j.out, all)
	}
	return nil
}
