package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestJSONAsProgramsWriteIt(t *testing.T) {
	want := [][]string{{"id", "device.os", "paid", "note"}, {"9007199254740993", "007", "true", ""}, {"2", "", "", "a\"\n张"}}
	first, second := `{"id":9007199254740993,"device":{"os":"007"},"paid":true,"tags":null}`, `{"tags":["x"],"note":"a\"\n\u5f20", "id":2.0,"paid":null}`
	var indented bytes.Buffer
	json.Indent(&indented, []byte(first), "", "  ")
	for name, content := range map[string]string{
		"lines":            first + "\n" + second + "\n",
		"a mark and CRLF":  "\ufeff" + first + "\r\n\r\n" + second,
		"gzip":             gzipped(first + "\n" + second),
		"an array":         "[" + first + "," + second + "]",
		"an array, spread": "[\n" + indented.String() + ",\n" + second + "\n]\n",
		"objects, spread":  indented.String() + "\n" + second,
	} {
		if got, _, err := readAll(t, testkit.File(t, "t", content), Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	table := testkit.Must(Open(t.Context(), testkit.File(t, "t", first+"\n"+second), Options{}))
	defer table.Close()
	testkit.Contains(t, fmt.Sprint(table.Notes), "not read: tags")
}

func TestBrokenJSONNamesTheLine(t *testing.T) {
	const good = `{"a":1}` + "\n"
	for content, part := range map[string]string{
		good + `{"a":2`:                             `t:2: "{\"a\":2" is not a JSON object`,
		good + good + "7\n":                         "t:3:",
		good + `{"a":[1]}`:                          "t:2: \"{\\\"a\\\":[1]}\" has a list under a",
		good + `{"a":1,"a":2}`:                      "has the key a twice",
		good + "{\"a\":\"\xff\"}":                   "t:2:",
		`[{"a":1},{"a":2}`:                          "not well-formed JSON",
		`[{"a":1},{"a":`:                            "at object 2",
		`[{"a":1}] x`:                               "not well-formed JSON",
		`{"rows":[{"a":1}]}`:                        "has no plain values",
		good + `{"a":` + strings.Repeat("[", 1<<20): "nested more than 200 deep",
	} {
		_, _, err := readAll(t, testkit.File(t, "t", content), Options{})
		testkit.Fails(t, err, part)
	}
}

// What encoding/json writes reads back cell for cell, even a key that only the last line has.
func TestAgreesWithEncodingJSON(t *testing.T) {
	random := testkit.Random(2)
	want := [][]string{{"a", "b \"c\"", "late"}}
	var text bytes.Buffer
	for row := range 40_000 {
		object, cells := map[string]any{}, []string{"x" + awkwardText(random), "", ""}
		if object["a"] = cells[0]; row == 0 || random.IntN(2) == 0 {
			n := random.Int64()
			object[want[0][1]], cells[1] = n, fmt.Sprint(n)
		}
		if row == 39_999 {
			object["late"], cells[2] = "here", "here"
		}
		json.NewEncoder(&text).Encode(object)
		want = append(want, cells)
	}
	got, lines, err := readAll(t, testkit.File(t, "t.jsonl", text.String()), Options{})
	if err != nil || !reflect.DeepEqual(got, want) || lines[39_999] != 40_000 || text.Len() < 2*blockBytes {
		t.Fatalf("read %d rows of %d: %v", len(got), len(want), err)
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":"x\n","b":{"c":1.5}}`, `{"a":null,"b":[1]}` + "\n" + `{"a":true}`, `[{"a":"1"}]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		got, _, err := readAll(t, testkit.File(t, "t", content), Options{})
		var object map[string]any
		if err != nil || !isJSON([]byte(content)) || json.Unmarshal([]byte(content), &object) != nil || strings.Contains(strings.ToLower(content), `\ud`) || strings.Contains(content, `\u0000`) {
			return
		}
		for c, name := range got[0] {
			if text, ok := object[name].(string); len(got) != 2 || ok && got[1][c] != text && count(got[0], func(other string) bool { return other == name }) == 1 {
				t.Errorf("got %q, want %q", got, object)
			}
		}
	})
}
