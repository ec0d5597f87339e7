package ring

import (
	"fmt"
	"testing"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/link"
)

func TestSharedAttributesBecomeFeatures(t *testing.T) {
	values := &ids.List{}
	for _, value := range []string{"chrome", "lynx", "opera"} {
		values.Append([]byte(value))
	}
	e := &link.Evidence{Clues: link.Clues{link.Attributes}, Events: &event.Events{Traits: []*event.Trait{
		{Name: "browser", Values: values, Of: []int32{2, 1, 2, ids.None, 0, 1}}, {Name: "same", Values: values, Of: make([]int32, 6)}}}}
	features := attributeFeatures(e, []int32{2, 0, 1, 3})
	if got := fmt.Sprint(features.Columns); got != "[{browser categorical [opera] [] [0 0 NaN NaN]}]" || features.Nodes.Len() != 4 {
		t.Errorf("got %s", got)
	}
	if attributeFeatures(e, []int32{0, 1}) != nil {
		t.Error("attributes that no two accounts share, or all do, became features")
	}
}
