package table

import (
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestPeriods(t *testing.T) {
	for _, c := range []struct {
		clock                  Clock
		span, first, at, start string
	}{
		{Calendar, "1h", "2024-03-04 08:40:20", "2024-03-04 10:40:19", "2024-03-04T09:40:20Z"},
		{Calendar, "7d", "2024-03-04 08:40:20", "2024-03-11", "2024-03-11T00:00:00Z"},
		{Calendar, "1.5 days", "20240304", "2024-03-06", "2024-03-05T12:00:00Z"},
		{Calendar, "3mo", "2023-12-31", "2024-03-01T00:30:00+01:00", "2023-12-01T00:00:00Z"},
		{Calendar, "1Y", "1965-12-31", "1709541620", "2024-01-01T00:00:00Z"},
		{Steps, "2", "3", "6.5", "5"},
		{Steps, "5y", "1990", "2001", "2000"},
	} {
		periods := testkit.Must(testkit.Must(ParseSpan(c.span)).From(c.clock, testkit.Must(c.clock.Parse(c.first)), false))
		if got := c.clock.Format(periods.Start(periods.Of(testkit.Must(c.clock.Parse(c.at))))); got != c.start {
			t.Errorf("%+v starts at %s", c, got)
		}
	}
	for span, part := range map[string]string{"5m": "min or mo", "0d": "not a span", "-1h": "not a span", "1.5mo": "not a span", "weekly": "not a span", "99999999999d": "not a span"} {
		_, err := ParseSpan(span)
		testkit.Fails(t, err, part)
	}
	_, err := testkit.Must(ParseSpan("7")).From(Calendar, 0, false)
	testkit.Fails(t, err, "needs a unit")
	_, err = testkit.Must(ParseSpan("1y")).From(Steps, 0, false)
	testkit.Fails(t, err, "number of steps")
	for text, part := range map[string]string{"03/04/2024": "day or the month", "12": "step number", "soon": "not a time", "": "not a time"} {
		_, err := Calendar.Parse(text)
		testkit.Fails(t, err, part)
	}
}
