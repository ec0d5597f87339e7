package event

import (
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func TestFormsOfAllowList(t *testing.T) {
	for text, want := range map[string]string{
		"1.2.3.4\nkiosk7,the shop's own\nu9\n":          ":1.2.3.4 :kiosk7 :u9",
		"10.1.2.3,office IP\nkiosk7,shop device\n":      ":10.1.2.3 :kiosk7",
		"d1,,\nd2,kiosk,amy\n":                          ":d1 :d2",
		"field,value,why\nip,1.2.3.4,office\n":          "ip:1.2.3.4",
		"reason,device_id,account\nkiosk,d1,\nbank,,u1": "device_id:d1 account:u1",
		"1 Main St, Springfield\n":                      ":1 Main St :1 Main St,Springfield",
	} {
		var got []string
		for _, a := range testkit.Must(ReadAllowed(t.Context(), testkit.File(t, "a.csv", text), table.Options{})) {
			got = append(got, a.Field+":"+strings.TrimRight(a.Value, ","))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q read as %q", text, got)
		}
	}
}
