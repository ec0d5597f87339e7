package event

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func linkTable(column string, values []string) string {
	var text strings.Builder
	text.WriteString("uid," + column + "\n")
	for i, value := range values {
		fmt.Fprintf(&text, "%d,\"%s\"\n", i, value)
	}
	return text.String()
}

func readLinks(t *testing.T, column, text string) *Events {
	return testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text), Roles: Roles{Account: "uid", Link: Names{column}}}))
}

func skipAllowed(*Field) func([]byte) bool {
	return func(value []byte) bool {
		return strings.Contains(string(value), "allowed") || string(value) == "9.9.9.9"
	}
}

func numbered(pattern string, from, to, step int) (values []string) {
	for n := from; n <= to; n += step {
		values = append(values, fmt.Sprintf(pattern, n))
	}
	return values
}

// nearCases gives the values under each label. A label ends in ! if its group is dense; those under "" join nothing.
var nearCases = map[string]map[string][]string{
	"email alias": {
		"john.doe@gmail.com":            {"John.Doe@gmail.com", "j.ohn.doe+x@googlemail.com", "johndoe+shop@gmail.com"},
		"ann@mail.com":                  {"ann+1@mail.com", "ann+2@mail.com"},
		"411111******1111@mail.com":     {"4111111111111111@mail.com", "4111111111111111+a@mail.com"},
		"411111******1111@mail.com (2)": {"4111110000091111@mail.com", "4111110000091111+a@mail.com"},
		"":                              {"a.nn@mail.com", "ann@post.com", "john_doe@gmail.com", "noemail@a.org", "noemail+1@a.org", "allowed@a.org", "allowed+1@a.org", "+1555@a.org", "+1666@a.org", "tok+1", "tok+2"},
	},
	"email series": {
		"shopper#@mail.com!":           append(numbered("shopper%d@mail.com", 1, 30, 1), "shopper@mail.com"),
		"buy#now@mail.com!":            numbered("buy%03dnow@mail.com", 7, 19, 3),
		"john#@mail.com 1001 to 1030!": numbered("john%d@mail.com", 1001, 1030, 1),
		"john#@mail.com":               {"john@mail.com", "john22@mail.com", "john_1987+a@mail.com", "jo.hn4711@mail.com"},
		"mary#@mail.com":               slices.Concat(numbered("mary%d@mail.com", 1975, 2005, 1), numbered("mary%d@mail.com", 75, 99, 1)),
		"lee#@mail.com":                {"lee1@mail.com", "lee2@mail.com", "lee3@mail.com", "lee19870412@mail.com", "lee19880101@mail.com", "lee19880302@mail.com"},
		"a.nn@mail.com":                {"a.nn@mail.com", "an_n@mail.com"},
		"83920011 to 83920020@qq.com!": numbered("%d@qq.com", 83920011, 83920020, 3),
		"":                             {"john23@post.com", "jo1@mail.com", "jo2@mail.com", "1john@mail.com", "j1ohn2@mail.com", "bob+1@mail.com", "bob+2@mail.com", "83920012@163.com", "83929999@qq.com", "83929999+a@qq.com"},
	},
	"ip subnet": {
		"203.0.113.0/24":    {"203.0.113.1", "203.0.113.255:80", "::ffff:203.0.113.7"},
		"2001:db8:0:1::/64": {"2001:db8:0:1::1", "2001:DB8::1:a:b:c:d"},
		"":                  {"203.0.114.1", "203.0.114.1", "203.0.113.256", "203.0.113", "203.0.113.x", "2001:db8::1", "0.0.0.0", "0.0.0.1", "127.0.0.1", "127.0.0.2", "::", "::1", "9.9.9.9", "9.9.9.8"},
	},
	"phone run": {
		"15550001234 to 15550001249!": {"+1 555 000 1234", "555 000 1234", "15550001235", "555 000 1235", "15550001249"},
		"02079460958 to 02079460959":  {"020 7946 0958", "020 7946 0959"},
		"":                            append(numbered("%d", 13100000000, 13900000000, 77777777), "15550001270", "1234567890", "1234567891", "101", "102", "1.23E+10"),
	},
	"address respelled": {
		"12 n maple st troy 12180": {"12 North Maple Street, Troy 12180", "12 N. Maple St Apt 4 B, Troy 12180", "Unit 7, 12 N Maple St, Troy 12180", "12 N Maple St #9, Troy 12180",
			"12 N Maple St, Troy 12180 #3", "12 N Maple St, 2nd Floor, Ste200, Troy 12180", "12 N Mapel St, Troy 12180", "12 N Mple St, Troy 12180", "12 N Mapple St, Troy 12180"},
		"5 1st ave miami fl 33101": {"5 First Avenue, Miami FL 33101", "5 1st Av Fl 3, Miami FL 33101"},
		"合肥市文和路299号6栋":             {"合肥市文和路２９９号６栋１２０２室", "合肥市文和路299号6幢2单元301室", "合肥市文和路二百九十九号六号楼", "合肥市文和路299号6栋2-501"},
		"北京市三里屯路12号":               {"北京市三里屯路十二号", "北京市三里屯路12号3楼301室"},
		"": {"14 N Maple St, Troy 12180", "12 N Maple St, Troy 12181", "12 S Maple St, Troy 12180", "12 NE Maple St, Troy 12180", "12 N Maple Rd, Troy 12180", "12 N Ample Pl, Troy 12180",
			"5 1st Ave, Miami FL 33102", "5 21st Ave, Miami FL 33101", "7 Tonmar Rd", "7 Marton Rd", "7 Aston Rd", "7 Easton Rd", "8 County Road 12", "8 County Road 13", "457 Street 23", "457 Street 24",
			"3 Elm St 2000", "3 Elm St 2001", "3 Elm St N1 2AB", "3 Elm St N2 2AB", "Flat 12 Oak St 90210", "Flat 14 Oak St 90210", "Elm Street", "Elm St", "apt4", "apt5",
			"合肥市文和路298号6栋1202室", "合肥市文和路299号7栋1202室", "阳光小区301室", "阳光小区302室", "3 Elm St", "3 ElmSt"},
	},
}

func caseValues(groups map[string][]string) (values, labels []string) {
	for label, group := range groups {
		values, labels = append(values, group...), append(labels, slices.Repeat([]string{label}, len(group))...)
	}
	return values, labels
}

func TestWhatIsNear(t *testing.T) {
	for name, groups := range nearCases {
		column, _, _ := strings.Cut(name, " ")
		values, want := caseValues(groups)
		fields := testkit.Must(readLinks(t, column, linkTable(column, values)).NearFields(t.Context(), skipAllowed))
		at := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name })
		if at < 0 {
			t.Fatalf("there is no field %s", name)
		}
		f, spellings := fields[at], map[int32][]int32{}
		for row, group := range f.Columns[0].Values {
			got := ""
			if group != ids.None {
				if got = f.Values.At(group); f.Dense[group] {
					got += "!"
				}
				spellings[group] = append(spellings[group], f.Base.Columns[0].Values[row])
			}
			if got != want[row] {
				t.Errorf("%s: %q is in %q, want %q", name, values[row], got, want[row])
			}
		}
		for group, count := range f.Spellings {
			if distinct := len(slices.Compact(slices.Sorted(slices.Values(spellings[int32(group)])))); int(count) != distinct {
				t.Errorf("%s has %d spellings, not %d", f.Values.At(int32(group)), distinct, count)
			}
		}
	}
}

func TestNearFieldsIgnoreRowOrderAndThreads(t *testing.T) {
	random := testkit.Random(1)
	for name, groups := range nearCases {
		column, _, _ := strings.Cut(name, " ")
		values, _ := caseValues(groups)
		for _, value := range values { // mutants make ties, chains and odd input
			for range 10 {
				mutant := []rune(value)
				mutant[random.IntN(len(mutant))] = rune("0123456789ae.:+ "[random.IntN(16)])
				values = append(values, string(mutant))
			}
		}
		var first string
		for seed := range 4 {
			e := readLinks(t, column, testkit.ShuffleRows(linkTable(column, values), seed))
			got := ""
			for _, f := range testkit.Must(e.NearFields(testkit.Threads(t, 1+seed), nil)) {
				byAccount, labels := make([]int32, e.Accounts.Len()), map[string]bool{}
				for row, a := range e.Tables[0].Accounts {
					byAccount[a] = f.Columns[0].Values[row]
				}
				for group := range int32(f.Values.Len()) {
					labels[f.Values.At(group)] = true
				}
				if got += fmt.Sprint(f.Name, f.Values, f.Spellings, f.Dense, byAccount); len(labels) != f.Values.Len() {
					t.Errorf("%s repeats a label", f.Name)
				}
			}
			if seed == 0 {
				first = got
			} else if got != first {
				t.Errorf("%s changes with the order of the rows", name)
			}
		}
	}
}

func TestChanceNeighboursStayRare(t *testing.T) {
	const count = 20_000
	random := testkit.Random(2)
	for _, spacing := range []int{1, 2, 10, 30, 100, 1000, 100_000} {
		numbers := make([]uint64, count)
		for i := range numbers {
			numbers[i] = random.Uint64N(uint64(count * spacing))
		}
		slices.Sort(numbers)
		joined := 0
		for run := range chains(slices.Compact(numbers), 0) {
			joined += run.numbers
		}
		if joined > count/60 || spacing <= 10 && joined > 0 {
			t.Errorf("of random numbers %d apart, %d are in runs", spacing, joined)
		}
	}
	dense := 0
	for stem := range 2000 {
		counters := make([]counter, 3+stem%200)
		for i := range counters {
			n, _ := number(fmt.Append(nil, random.IntN([]int{100, 1000, 10_000}[stem%3])))
			counters[i] = counterOf(n)
		}
		slices.Sort(counters)
		dense += len(tightRuns(nil, counters))
	}
	if dense > 5 {
		t.Errorf("%d of 2,000 stems with random numbers have a run", dense)
	}
}

func TestIPv6SubnetsAgreeWithTheStandardLibrary(t *testing.T) {
	random := testkit.Random(3)
	for range 2000 {
		address := [16]byte{0x20}
		for i := 1; i < len(address); i += 2 {
			address[i] = byte(random.IntN(2) * random.IntN(256))
		}
		ip := netip.AddrFrom16(address)
		if key, ok := subnet6(nil, ip.AppendTo(nil)); !ok || prefix6(key) != testkit.Must(ip.Prefix(64)) {
			t.Fatalf("%s is put in %s", ip, prefix6(key))
		}
	}
}

func TestNoGroupNoField(t *testing.T) {
	e := readLinks(t, "phone", linkTable("phone", numbered("%d", 15550000001, 15550000200, 1)))
	if fields := testkit.Must(e.NearFields(t.Context(), nil)); len(fields) > 0 {
		t.Errorf("serial numbers make %s", fields[0].Values.At(0))
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := e.NearFields(ctx, nil)
	testkit.Fails(t, err, "canceled")
}
