package event

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

// sampleTable makes 100 rows. Each column is name=pattern, in which # is the row's number.
func sampleTable(columns string) string {
	var names, patterns []string
	for _, column := range strings.Split(columns, ";") {
		name, pattern, _ := strings.Cut(strings.TrimSpace(column), "=")
		pattern = strings.ReplaceAll(pattern, "DATE", "2024-03-04 10:00:00")
		names, patterns = append(names, name), append(patterns, pattern)
	}
	text := strings.Join(names, ",") + "\n"
	for row := range 100 {
		text += strings.ReplaceAll(strings.Join(patterns, ","), "#", fmt.Sprint(row+2)) + "\n"
	}
	return text
}

func TestRolesAreGuessed(t *testing.T) {
	for columns, want := range map[string]string{
		"User ID=u#; SignupTime=DATE; deviceId=d#; IP Address=1.2.3.#; E-mail=a#@b.org; Mobile No.=555#; is_fraud=1; chargeback_date=DATE": "--account User ID --link deviceId,IP Address,E-mail,Mobile No. --created SignupTime",
		"order_id=#; customer_id=c#; created_at=DATE; card_token=t#; card_type=visa; merchant=m#; order_total=9.5; currency=EUR":           "--account customer_id --link card_token --target merchant --time created_at --amount order_total --currency currency --attribute card_type",
		"用户编号=#; 注册时间=DATE; 设备号=d#; 登录IP=1.2.3.#; 手机号=138#; 收货地址=路#号; 银行卡号=62#; 手机品牌=华为; 是否欺诈=否":                                           "--account 用户编号 --link 设备号,登录IP,手机号,收货地址,银行卡号 --created 注册时间 --attribute 手机品牌",
		"流水号=#; 付款方=a#; 收款方=b#; 交易金额=1.5; 交易时间=DATE":                                                                                       "--account 付款方 --counterparty 收款方 --time 交易时间 --amount 交易金额",
		"sourceNodeId=#; targetNodeId=#; value=1.5; time=#":                                                                                "--account sourceNodeId --counterparty targetNodeId --time time --amount value",
		"nameOrig=C#; nameDest=M#; step=#":                                                 "--account nameOrig --counterparty nameDest --time step",
		"id=#; x=1.2.3.#; y=a#@b.org; joined=DATE; session_id=s#":                          "--account id --link x,y --created joined",
		"uid=#; num_devices=#; cards=3; store_ip=1.2.3.#; card_id=7":                       "--account uid --link card_id --attribute num_devices,cards,store_ip",
		"uid=#; source=Ads; referrer=example.com; device=mobile; os_device_id=d#":          "--account uid --link os_device_id --attribute device",
		"uid=#; time_on_site=#; day_of_week=3; birth_date=DATE; seen=DATE; clock=10:15:00": "--account uid --time seen",
		"uid=#; Address Line 1=# Oak St; Address Line 2=Apt 1; has_phone=1; ip_country=NL": "--account uid --link Address Line 1 --attribute Address Line 2,has_phone,ip_country",
	} {
		e, err := Read(t.Context(), Source{Path: testkit.File(t, "t.csv", sampleTable(columns))})
		if err != nil {
			t.Errorf("%s: %v", columns, err)
		} else if got := e.Tables[0].Roles.String(); got != want {
			t.Errorf("guessed %s\n   want %s", got, want)
		}
	}
}

func TestAnUnclearAccountListsTheCandidates(t *testing.T) {
	both := Source{Path: testkit.File(t, "t.csv", sampleTable("user_id=#; account_id=#; ip=1.2.3.#"))}
	_, err := Read(t.Context(), both)
	testkit.Fails(t, err, "t.csv:1", "user_id, account_id", "--account")
	_, err = Read(t.Context(), Source{Path: testkit.File(t, "t.csv", sampleTable("id=#; holder_id=#; login_time=DATE; ip=1.2.3.#"))})
	testkit.Fails(t, err, "holder_id", "--account")
	other := Source{Path: testkit.File(t, "u.csv", sampleTable("account_id=#; phone=555#"))}
	if e := testkit.Must(Read(t.Context(), both, other)); e.Tables[0].Account != "account_id" {
		t.Errorf("beside a table with one candidate, the account is %s", e.Tables[0].Account)
	}
}

func TestAGuessHeedsTheLastRowsToo(t *testing.T) {
	text := "user_id,instr\n" + strings.Repeat("u,\n", 5000) + "v,4111111111111111\n"
	e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text)}))
	if len(e.Fields) != 1 || e.Fields[0].Kind != Card {
		t.Errorf("guessed %s", e.Tables[0].Roles)
	}
}

func TestSpellings(t *testing.T) {
	for column, groups := range map[string][][]string{
		"email":   {{"Ann@Example.org", " ann@example.ORG "}, {"ann+1@example.org"}},
		"phone":   {{"(415) 555-0123", "415.555.0123", "+1 415 555 0123", "14155550123", "４１５５５５０１２３", "4155550123.0"}, {"+44 (0)20 7946 0958", "020 7946 0958", "00442079460958"}, {"4155550124"}},
		"address": {{"12 Elm St., Apt 4B", "12  ELM ST APT 4 b", "12 ElmSt Apt4B"}, {"1 23 Oak Rd"}, {"12 3 Oak Rd"}, {"北京市 朝阳区 １号", "北京市朝阳区1号"}},
		"card":    {{"4111 1111 1111 1111", "4111-1111-1111-1111"}, {"tok_A"}, {"tok_a"}},
		"ip":      {{"1.2.3.4", "1.2.3.4:443", "::ffff:1.2.3.4"}, {"2001:DB8:0::1", "2001:db8::1"}},
		"device":  {{"AB12"}, {"ab12"}, {"007"}, {"7"}, {"AA:BB:CC:00:11:22", "aa:bb:cc:00:11:22"}},
		"account": {{"Ann"}, {"ann"}, {"ann "}, {"007"}, {"7"}},
	} {
		text, roles := "id,"+column+"\n", Roles{Account: "id", Link: Names{column}}
		var want []int
		for g, group := range groups {
			for _, spelling := range group {
				text, want = text+fmt.Sprintf("%d,\"%s\"\n", len(want), spelling), append(want, g)
			}
		}
		if column == "account" {
			roles = Roles{Account: column}
		}
		e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text), Roles: roles}))
		got := e.Tables[0].Accounts
		if column != "account" {
			got = e.Fields[0].Columns[0].Values
		}
		for i := range want {
			for j := range i {
				if (got[i] == got[j]) != (want[i] == want[j]) {
					t.Errorf("%s: rows %d and %d are wrongly joined or kept apart", column, j, i)
				}
			}
		}
	}
}

func TestColumnsOfOneSortAreOneField(t *testing.T) {
	e := testkit.Must(Read(t.Context(),
		Source{Path: testkit.File(t, "a.csv", sampleTable("uid=#; signup_ip=1.2.3.#; signup_device=d#; cookie=d#; recovery_email=a#@b.org"))},
		Source{Path: testkit.File(t, "b.csv", sampleTable("uid=#; login_ip=1.2.3.#; device_id=d#; email=a#@b.org"))}))
	var got []string
	for _, f := range e.Fields {
		got = append(got, fmt.Sprint(f.Name, len(f.Columns)))
	}
	if want := "cookie1 device_id2 email2 ip2"; strings.Join(got, " ") != want {
		t.Errorf("fields %v, want %s", got, want)
	}
}

func TestPlaceholders(t *testing.T) {
	f := &Field{}
	for value, want := range map[string]bool{
		"unknown": true, "N/A": true, "0.0.0.0": true, "0000000000": true, "9999999999": true, "未知": true, "noemail@shop.org": true, "00000000-0000-0000-0000-000000000000": true,
		"777": false, "4111111111111111": false, "10.0.0.1": false, "nathan": false, "anonymous@mail.org": false, "1000000000x": false,
	} {
		if f.IsPlaceholder([]byte(value)) != want {
			t.Errorf("IsPlaceholder(%q) = %v", value, !want)
		}
	}
}

func TestOpeningIsCreationOrElseTheFirstEvent(t *testing.T) {
	e := testkit.Must(Read(t.Context(),
		Source{Path: testkit.File(t, "users.csv", "user_id,signup_date\na,2024-03-04\nb,\n")},
		Source{Path: testkit.File(t, "pay.csv", "payer,payee,time\na,c,2024-01-01\nb,c,2024-06-01\nb,a,2024-05-01\n")}))
	for i, a := range e.Accounts.Find("a", "b", "c") {
		if got, want := e.Clock.Format(e.Opened[a])[:10], []string{"2024-03-04", "2024-05-01", "2024-01-01"}[i]; got != want {
			t.Errorf("%s opened on %s, want %s", e.Accounts.At(a), got, want)
		}
	}
}

func TestIDsThatStandForNobody(t *testing.T) {
	text := sampleTable("user_id=u#; referrer_id=") + "1.23E+18,u2\nnone,u2\nu2,N/A\n" + strings.Repeat("NULL,\n", 50)
	e := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", text), Roles: Roles{Account: "user_id", Counterparty: "referrer_id"}}))
	if testkit.Contains(t, strings.Join(e.Notes, "\n"), "1.23E+18", `"NULL"`, `"N/A"`); len(e.NoAccounts) != 3 {
		t.Errorf("%d ids link nobody; the user called none should not be among them", len(e.NoAccounts))
	}
}

func TestBadTables(t *testing.T) {
	const good = "uid,ip,time,amount\na,1.1.1.1,2024-01-01,5\n"
	for _, c := range []struct {
		text  string
		roles Roles
		parts []string
	}{
		{good + ",1.1.1.1,2024-01-01,5\n", Roles{}, []string{"t.csv:3", "uid", "--skip-blank-accounts"}},
		{good + "b,1.1.1.1,2024-01-02,5\nc,1.1.1.1,yesterday,5\n", Roles{}, []string{"t.csv:4", `"yesterday"`}},
		{good + "b,1.1.1.1,2024-01-01,lots\n", Roles{Account: "uid", Amount: "amount"}, []string{"t.csv:3", `"lots"`}},
		{good, Roles{Account: "uid", Link: Names{"device"}}, []string{"t.csv:1", `"device"`, "uid, ip, time, amount"}},
		{good, Roles{Account: "uid", Link: Names{"uid"}}, []string{"both account and link"}},
		{good, Roles{Account: "uid", Created: "time", Time: "amount"}, []string{"step numbers", "dates"}},
	} {
		_, err := Read(t.Context(), Source{Path: testkit.File(t, "t.csv", c.text), Roles: c.roles})
		testkit.Fails(t, err, c.parts...)
	}
	twice := Source{Path: testkit.File(t, "t.csv", good)}
	_, err := Read(t.Context(), twice, twice)
	testkit.Fails(t, err, "count twice")
}

func TestConfig(t *testing.T) {
	path := testkit.File(t, "c.yaml", "tables:\n  - {path: t.csv, account: 007, link: ip, date_order: dmy}\nknown: k.csv\n")
	c := testkit.Must(LoadConfig(path))
	if s := c.Tables[0]; s.Path != filepath.Join(filepath.Dir(path), "t.csv") || s.Roles.String() != "--account 007 --link ip" || s.DateOrder != "dmy" {
		t.Errorf("got %+v", s)
	}
	if err := c.Save(path); err != nil {
		t.Fatal(err)
	}
	testkit.Contains(t, string(testkit.Must(os.ReadFile(path))), "path: t.csv", "link: [ip]", "known: k.csv")
	_, err := LoadConfig(testkit.File(t, "c.yaml", "tables:\n  - path: t.csv\n    links: [ip]\n"))
	testkit.Fails(t, err, "c.yaml:3", `"links"`, "account, link")
}

func TestListsOfAccounts(t *testing.T) {
	for text, want := range map[string]string{"account\nu1\nu2\n": "u1 u2", "u1\nu2\n": "u1 u2", "u1,,\nu2,chargeback,amy\n": "u1 u2", "u1\nu2,a remark\nu3\n": "u1 u2 u3", "id,user_id\n1,u1\n": "u1",
		"date,user_id\n2024-01-01,u1\n": "u1", "u1,\nu2,chargeback\n": "u1 u2", "account,is_fraud\nu1,1\n": "u1"} {
		if got := testkit.Must(ReadAccounts(t.Context(), testkit.File(t, "k.csv", text), table.Options{})); strings.Join(got, " ") != want {
			t.Errorf("%q read as %q", text, got)
		}
	}
	for _, text := range []string{"account,label\nu1,fraud\nu2,not fraud\n", "u1,x,1\nu2,y,0\n", "account,is_fraud\nu1,1\nu2,0\n", "user_id,status,by\nu1,fraud,x\nu2,legit,y\n"} {
		_, err := ReadAccounts(t.Context(), testkit.File(t, "k.csv", text), table.Options{})
		testkit.Fails(t, err, `"u2"`, "would count as bad")
	}
}

func TestAListNamesTheAccountThatItsFormatMeans(t *testing.T) {
	events := testkit.Must(Read(t.Context(), Source{Path: testkit.File(t, "t.csv", "user_id,device\n=1,d\n'=1,d\n'=2,d\n=3,d\n")}))
	for list, want := range map[string]string{
		`{"account": "'=1"}`: "'=1", `{"account": "=1"}`: "=1", "account\n'=1\n": "=1", "account\n''=1\n": "'=1", "account\n'=2\n": "'=2", `{"account": "'=3"}`: "=3",
	} {
		found := FindAccounts(events.Accounts, testkit.Must(ReadAccounts(t.Context(), testkit.File(t, "list", list), table.Options{})))
		if found[0] == ids.None || events.Accounts.At(found[0]) != want {
			t.Errorf("%q does not name %s", list, want)
		}
	}
}

func TestAZeroByteInJSONIsReadAsInParquet(t *testing.T) {
	if got := testkit.Must(ReadAccounts(t.Context(), testkit.File(t, "k.jsonl", `{"account": "\u0000z"}`), table.Options{})); got[0] != "007a" {
		t.Errorf("read as %q", got)
	}
}
