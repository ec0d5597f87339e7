package ringfinder

import (
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/method"
)

// Past this many edges, Leiden's further iterations take minutes for their last 1%.
const hugeGraph = 50_000_000

// Auto picks a method by which kinds of input are there, and by the graph's size, and says
// why. It looks at no label's value. overlap asks for communities that may share nodes.
func Auto(in method.Input, overlap bool) (m method.Method, why string) {
	name, why := "leiden", "it gives the best communities of a plain graph"
	switch {
	case in.Labels != nil:
		name, why = "lpa-seeded", "there are labels to spread"
	case overlap:
		name, why = "egosplit", "the communities may overlap"
	case in.Graph == nil && len(in.Features) > 1 || in.Derived && len(in.Views) > 1:
		name, why = "multiview", "there are several tables of features, and no graph"
	case (in.Graph == nil || in.Derived) && len(in.Features) == 1 && in.K > 0:
		name, why = "spectral", "there are features and k, and no graph"
	case in.Graph != nil && in.Graph.EdgeCount() > hugeGraph:
		name, why = "louvain", fmt.Sprintf("the graph has over %d million edges", hugeGraph/1_000_000)
	case in.K > 0:
		why = fmt.Sprintf("it can be held to %d communities", in.K)
	}
	m, _ = NewMethod(name) // these names are listed
	return m, why
}

// Choose is NewMethod, except that "auto", with any options, is what Auto picks for the input. why is empty for any other name.
func Choose(name string, in method.Input, overlap bool) (m method.Method, why string, err error) {
	if options, isAuto := strings.CutPrefix(name+":", "auto:"); isAuto {
		m, why = Auto(in, overlap)
		name = strings.TrimSuffix(m.Spec().Name+":"+options, ":")
	}
	m, err = NewMethod(name)
	return m, why, err
}
