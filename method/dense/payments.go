package dense

import (
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/table"
)

// Payments is a table of transfers between numbered accounts. Payments from an
// account to itself are ignored.
type Payments struct {
	From, To []int32
	Time     []table.Time
	Amount   []float64 // 0 or more; nil without amounts, NaN where unknown
}

// accounts checks every column but Time, and returns the highest account plus one.
func (p Payments) accounts() (int, error) {
	counts, err := nodeCounts(p.From, p.To)
	if err != nil {
		return 0, err
	}
	if p.Amount != nil && len(p.Amount) != len(p.From) {
		return 0, fmt.Errorf("there are %d amounts for %d payments", len(p.Amount), len(p.From))
	}
	for row, amount := range p.Amount {
		if !math.IsNaN(amount) {
			if err := inRange("the amount", amount, 0, mostMass); err != nil {
				return 0, fmt.Errorf("row %d: %w", row, err)
			}
		}
	}
	return max(counts[0], counts[1]), nil
}

func (p Payments) amountOr(row int, absent float64) float64 {
	if p.Amount == nil {
		return absent
	}
	return p.Amount[row]
}
