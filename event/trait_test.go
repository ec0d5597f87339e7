package event

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestATraitIsTheEarliestValue(t *testing.T) {
	const users = "uid,Browser,name,plan\na,Opera,Ann,free\nb,Opera,Bo,free\nc,Opera,Cy,free\nd,N/A,Di,free\ne,Edge,Ed,\n"
	const logins = "uid,browser,time\na,,1\na,unknown,2\na, Safari ,3\na,Edge,4\nb,Safari,5\nb,Edge,5\nb,Brave,\n"
	for seed := range 6 {
		sources := []Source{
			{Path: testkit.File(t, "u.csv", testkit.ShuffleRows(users, seed)), Roles: Roles{Account: "uid", Attribute: Names{"Browser", "name", "plan"}}},
			{Path: testkit.File(t, "l.csv", testkit.ShuffleRows(logins, seed)), Roles: Roles{Account: "uid", Time: "time", Attribute: Names{"browser"}}}}
		e := testkit.Must(Read(t.Context(), sources[seed%2], sources[1-seed%2]))
		if len(e.Traits) != 1 {
			t.Fatalf("%d traits; name and plan say nothing", len(e.Traits))
		}
		trait := e.Traits[0]
		got := trait.Name + " " + string(trait.Values.Text)
		for _, a := range e.Accounts.Find("a", "b", "c", "d", "e") {
			if got += " "; trait.Of[a] != ids.None {
				got += trait.Show(trait.Of[a])
			}
		}
		if want := "Browser EdgeOperaSafari Safari Edge Opera  Edge"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOutcomesAreNotGuessedToBeTraits(t *testing.T) {
	text := sampleTable("uid=#; status=ok; login_result=ok; credit_score=#; risk_level=low; email_verified=1; is_banned=0; decision_type=auto; is_active=1; account_state=open;" +
		"账户状态=正常; 审核结果=通过; 信用评分=#; 是否冻结=否; state=Ohio; verified_phone=555000#")
	e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text)}))
	if got, want := e.Tables[0].Roles.String(), "--account uid --link verified_phone --attribute state"; got != want {
		t.Errorf("guessed %s, want %s", got, want)
	}
}

func TestGivenAttributesAreReadAndMasked(t *testing.T) {
	text := "uid,status,card\na,4111111111111111,4111111111111112\nb,ok,none given\nc,ok,none given\n"
	e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text), Roles: Roles{Account: "uid", Attribute: Names{"status", "card"}}}))
	if got := e.Traits[0].Show(1) + " " + e.Traits[1].Show(1); got != "411111******1112 411111******1111" {
		t.Errorf("shown as %s", got)
	}
}

func TestTraitsAreBounded(t *testing.T) {
	var names Names
	for i := MaxTraits + 1; i >= 0; i-- {
		names = append(names, fmt.Sprintf("t%02d", i))
	}
	text := "uid," + strings.Join(names, ",") + "\n"
	for row := range 4 {
		text += fmt.Sprint(row) + strings.Repeat(fmt.Sprint(",", row%2), len(names)) + "\n"
	}
	e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text), Roles: Roles{Account: "uid", Attribute: names}}))
	if testkit.Contains(t, strings.Join(e.Notes, "\n"), "first 64"); len(e.Traits) != MaxTraits || e.Traits[0].Name != "t00" || len(e.Tables[0].Unused) != 2 {
		t.Errorf("%d traits from %s; unused: %v", len(e.Traits), e.Traits[0].Name, e.Tables[0].Unused)
	}
}
