package ids

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

func number(t *testing.T, texts []string, order Order) (*List, []int32) {
	ctx, in, codes := testkit.Threads(t, 4), NewInterner(), make([]int32, len(texts))
	work.Ranges(ctx, len(texts), 500, func(_, lo, hi int) {
		in.Add(codes[lo:hi], func(i int) []byte { return []byte(texts[lo+i]) })
	})
	return testkit.Must(in.Number(ctx, order, codes)), codes
}

func TestIDsSurviveAndTheirOrderOfArrivalDoesNot(t *testing.T) {
	r := testkit.Random(1)
	texts := []string{"7", "007", "7.0", "-7", "1e3", "0", "00", "99999999", "100000000", " 7", "7:", "7/", "张三", "", strings.Repeat("x", 70_000)}
	for range 60_000 {
		n := r.IntN(20_000)
		texts = append(texts, []string{strconv.Itoa(n), fmt.Sprintf("customer-2024-%09d", n), strings.Repeat("a", 300) + strconv.Itoa(n%50)}[r.IntN(3)])
	}
	for _, order := range []Order{Natural, Scrambled} {
		list, codes := number(t, texts, order)
		for i, text := range texts {
			if codes[i] == None && text != "" || codes[i] != None && list.At(codes[i]) != text {
				t.Fatalf("%.20q came back changed", text)
			}
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(texts)))) - 1; list.Len() != distinct {
			t.Errorf("%d ids, want %d", list.Len(), distinct)
		}
		for i := int32(1); order == Natural && int(i) < list.Len(); i++ {
			if Compare(list.Bytes(i-1), list.Bytes(i)) >= 0 {
				t.Fatalf("%q comes before %q", list.At(i-1), list.At(i))
			}
		}
		slices.Reverse(texts)
		if again, _ := number(t, texts, order); string(again.Text) != string(list.Text) {
			t.Error("the numbering depends on the order of arrival")
		}
	}
}

func TestNaturalOrderFindAndMatch(t *testing.T) {
	list, _ := number(t, []string{"n10", "10", "n2", "9"}, Natural)
	if got := list.Find("9", "10", "n2", "n10", "09"); !slices.Equal(got, []int32{0, 1, 2, 3, None}) {
		t.Errorf("Find = %v", got)
	}
	other, _ := number(t, []string{"n10", "3", "10"}, Natural)
	if got := list.Match(other); !slices.Equal(got, []int32{None, 1, 3}) {
		t.Errorf("Match = %v", got)
	}
}
