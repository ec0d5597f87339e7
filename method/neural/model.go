package neural

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// layout is what a saved model needs besides its options and its weights.
type layout struct {
	// Order has, for each community, the output of the network that stands for it.
	Order    []int32           `json:"order"`
	Labels   []string          `json:"labels,omitempty"`
	Features []encode.Encoding `json:"features,omitempty"`
}

const layoutSetting = "layout"

func newModel(m method.Method, weights *nn.Weights, l layout) *method.Model {
	text, _ := json.Marshal(l) // its numbers are finite
	model := &method.Model{Method: m.Spec().Name, Settings: map[string]string{layoutSetting: string(text)}, Arrays: map[string]*method.Vectors{}}
	for name, value := range method.Values(m) {
		if !method.IsForReading(name) {
			model.Settings[name] = fmt.Sprint(value)
		}
	}
	for name, matrix := range weights.All() {
		model.Arrays[name] = &method.Vectors{Dimensions: matrix.Cols, Values: matrix.Packed()}
	}
	return model
}

func damaged(why error) error {
	return fmt.Errorf("the model is damaged (%w); fit and save it again", why)
}

// restoreOptions gives m the options that a model was fitted with.
func restoreOptions(m method.Method, model *method.Model) error {
	if model.Method != m.Spec().Name {
		return fmt.Errorf("the model is of %q, and %s can use only its own", model.Method, m.Spec().Name)
	}
	for name, text := range model.Settings {
		if name != layoutSetting {
			if err := method.Set(m, name, text); err != nil {
				return damaged(err)
			}
		}
	}
	return nil
}

// openModel refuses a model that has another k than is wanted.
func openModel(model *method.Model, k int) (l layout, weights *nn.Weights, err error) {
	if err := json.Unmarshal([]byte(model.Settings[layoutSetting]), &l); err != nil {
		return l, nil, damaged(err)
	} else if len(l.Order) == 0 || !slices.Equal(slices.Sorted(slices.Values(l.Order)), work.Sequence(len(l.Order))) || len(l.Labels) > len(l.Order) {
		return l, nil, damaged(errors.New("its communities are not numbered"))
	} else if k != 0 && k != len(l.Order) {
		return l, nil, fmt.Errorf("the model has k = %d, not %d; leave out -k", len(l.Order), k)
	}
	matrices := map[string]*linalg.Dense{}
	for name, array := range model.Arrays {
		matrices[name] = linalg.Unpack(len(array.Values)/max(1, array.Dimensions), array.Dimensions, array.Values)
	}
	return l, nn.Loaded(matrices), nil
}
