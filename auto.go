package ringfinder

import (
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/method"
)

const (
	// Past this many edges, Leiden's further iterations take minutes for their last 1%.
	hugeGraph = 50_000_000
	// Past this many nodes or edges, training a network takes more than a few minutes.
	mostNodesToTrain, mostEdgesToTrain = 200_000, 5_000_000
)

// Auto picks a method by which kinds of input are there, and by the graph's size, and says
// why. It looks at no label's value. overlap asks for communities that may share nodes.
func Auto(in method.Input, overlap bool) (m method.Method, why string) {
	name, why := autoName(in, overlap)
	m, _ = NewMethod(name) // these names are listed
	return m, why
}

func autoName(in method.Input, overlap bool) (name, why string) {
	given := in.Graph != nil && !in.Derived
	attributed := given && len(in.Features) > 0 && in.Initial == nil
	trainable := attributed && in.Graph.Len() <= mostNodesToTrain && in.Graph.EdgeCount() <= mostEdgesToTrain
	switch {
	case in.Labels != nil && trainable:
		return "gcn", "there are labels to learn, and features"
	case in.Labels != nil:
		return "lpa-seeded", "there are labels to spread"
	case overlap && trainable && in.K > 0:
		return "nocd", "the communities may overlap, and there are features and k"
	case overlap:
		return "egosplit", "the communities may overlap"
	case trainable && in.K > 0:
		return "ns4gc:blend=true", "there are edges, features and k"
	case attributed && in.K > 0:
		return "agc", "there are edges, features and k, and the graph is too large to train on quickly"
	case !given && len(in.Features) > 1:
		return "multiview", "there are several tables of features, and no graph"
	case !given && len(in.Features) == 1 && in.K > 0:
		return "spectral", "there are features and k, and no graph"
	case in.Graph != nil && in.Graph.EdgeCount() > hugeGraph:
		return "louvain", fmt.Sprintf("the graph has over %d million edges", hugeGraph/1_000_000)
	case in.K > 0:
		return "leiden", fmt.Sprintf("it can be held to %d communities", in.K)
	case attributed:
		return "leiden", "it needs no k; with -k, the features are used too"
	}
	return "leiden", "it gives the best communities of a plain graph"
}

// Choose is NewMethod, except that "auto", with any options, is what Auto picks for the input. why is empty for any other name.
func Choose(name string, in method.Input, overlap bool) (m method.Method, why string, err error) {
	if options, isAuto := strings.CutPrefix(name+":", "auto:"); isAuto {
		name, why = autoName(in, overlap)
		name = strings.TrimSuffix(name+":"+options, ":")
	}
	m, err = NewMethod(name)
	return m, why, err
}
