package ringfinder

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/method"
)

// Train teaches a method that is a method.Trainer. The result's Model is what Detect then needs.
func Train(ctx context.Context, m method.Method, examples []method.Example, seed uint64) (*method.Result, error) {
	if err := CanTrain(m); err != nil {
		return nil, err
	} else if err := method.Check(m); err != nil {
		return nil, err
	}
	for _, e := range examples {
		if e.Graph == nil || e.Truth == nil || e.Truth.Nodes != e.Graph.Len() {
			return nil, errors.New("each example must have a graph, and communities of that graph's nodes")
		}
	}
	return m.(method.Trainer).Train(ctx, examples, seed)
}

// CanTrain reports why Train would refuse m, or nil.
func CanTrain(m method.Method) error {
	if _, ok := m.(method.Trainer); ok {
		return nil
	}
	return fmt.Errorf("%s does not learn from other graphs; use %s, or see detect --save-model", m.Spec().Name, strings.Join(namesOf[method.Trainer](), ", "))
}
