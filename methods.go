package ringfinder

import (
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/affiliation"
	"github.com/ringfinder/ringfinder/method/components"
	"github.com/ringfinder/ringfinder/method/egosplit"
	"github.com/ringfinder/ringfinder/method/factor"
	"github.com/ringfinder/ringfinder/method/kmeans"
	"github.com/ringfinder/ringfinder/method/modularity"
	"github.com/ringfinder/ringfinder/method/multiview"
	"github.com/ringfinder/ringfinder/method/neural"
	"github.com/ringfinder/ringfinder/method/propagation"
	"github.com/ringfinder/ringfinder/method/spectral"
	"github.com/ringfinder/ringfinder/method/walk"
)

// Methods returns a fresh copy of every community method, with its defaults.
func Methods() []method.Method {
	return []method.Method{
		components.New(),
		modularity.NewLouvain(),
		modularity.NewLeiden(),
		propagation.NewLPA(),
		propagation.NewSeeded(),
		newEgoSplit(),
		kmeans.New(),
		spectral.New(),
		multiview.NewFusion(),
		multiview.NewGMC(),
		walk.NewDeepWalk(),
		walk.NewNode2Vec(),
		walk.NewGEMSEC(),
		factor.NewNMF(),
		factor.NewNSED(),
		factor.NewMNMF(),
		factor.NewDANMF(),
		affiliation.NewBigCLAM(),
		affiliation.NewCommunityGAN(),
		neural.NewGCN(),
		neural.NewDMoN(),
		neural.NewSDCN(),
		neural.NewO2MAC(),
		neural.NewLGNN(),
		neural.NewAGC(),
		neural.NewNS4GC(),
		neural.NewNOCD(),
		NewSBAM(),
	}
}

func newEgoSplit() method.Method {
	return egosplit.New(&propagation.LPA{Update: "async"}, propagation.NewLPA())
}

// NewMethod returns the named method with its defaults. "auto" is the best
// general choice for a plain graph, which is leiden.
// Options may follow the name, as in leiden:objective=cpm:resolution=0.1.
func NewMethod(name string) (method.Method, error) {
	if name, options, ok := strings.Cut(name, ":"); ok {
		m, err := NewMethod(name)
		for option := range strings.SplitSeq(options, ":") {
			if name, value, _ := strings.Cut(option, "="); err == nil {
				err = SetOption(m, name, value)
			}
		}
		return m, err
	}
	if name == "auto" {
		name = "leiden"
	}
	for _, m := range Methods() {
		if m.Spec().Name == name {
			return m, nil
		}
	}
	return nil, fmt.Errorf("there is no method %q; use %s or auto", name, strings.Join(namesOf[method.Method](), ", "))
}

// namesOf lists the methods of a kind.
func namesOf[Kind method.Method]() (names []string) {
	for _, m := range Methods() {
		if _, ok := m.(Kind); ok {
			names = append(names, m.Spec().Name)
		}
	}
	return names
}

// SetOption gives an option of m the value written in text, which may name another method.
// That method's own options are named as in global.resolution.
func SetOption(m method.Method, name, text string) error {
	for _, o := range method.Options(m) {
		if inner, isWithin := strings.CutPrefix(name, o.Name+"."); isWithin && o.Type() == "method" {
			return SetOption(o.Method(), inner, text)
		} else if o.Name == name && o.Type() == "method" {
			inner, err := NewMethod(text)
			if err != nil {
				return fmt.Errorf("as %s, %w", name, err)
			}
			o.SetMethod(inner)
			return nil
		}
	}
	return method.Set(m, name, text)
}

// NewMethodForFind is NewMethod with the defaults that suit FindOptions.Method.
// For TreeCut and "auto" it returns nil, which is Find's own grouping.
func NewMethodForFind(name string) (method.Method, error) {
	if name == TreeCut || name == "auto" {
		return nil, nil
	}
	m, err := NewMethod(name)
	if err != nil {
		return nil, fmt.Errorf("%w, or %s", err, TreeCut)
	}
	if tuner, ok := m.(method.EvidenceTuner); ok {
		tuner.TuneForEvidence()
	}
	return m, nil
}
