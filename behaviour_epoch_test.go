package ringfinder_test

import (
	"testing"
	"time"
)

// A missing time is the largest there is, so its distance from a negative one overflows.
func TestBlankTimesAmongTimesBefore1970(t *testing.T) {
	wantScheme(t, marketOf(500, stampFrom(1965, time.DateTime)).with(plantLockstep, blankSome("time")).find(t), "lockstep")
}
