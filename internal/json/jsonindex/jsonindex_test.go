package jsonindex

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAgreesWithEncodingJSON(t *testing.T) {
	pieces := strings.Split(`{|}|[|]|,|:|"|"a":|"|\|\u00e9|\ud83d|\ude00|\n|\"|0|12|-|.|e|true|null| |é|plain text!#|`+"\n", "|")
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			inside := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7).Draw(t, "pieces"), "")
			for _, text := range []string{inside, `"` + inside + `"`, "[" + inside + "]", `{"a":` + inside + "}"} {
				v := Parse([]byte(text))
				if v.Exists() != json.Valid([]byte(text)) {
					t.Fatalf("%q: valid is %v", text, v.Exists())
				}
				var want string
				if json.Unmarshal([]byte(text), &want) == nil && v.Text() != want {
					t.Fatalf("%q: got %q, want %q", text, v.Text(), want)
				}
			}
		}
	})
}

func TestALongStringAgain(t *testing.T) {
	long := `"` + strings.Repeat("x", 5000)
	for second, valid := range map[string]bool{long + `"`: true, long + `y"`: true, long + `\x"`: false, long: false} {
		v := Parse([]byte("[" + long + `",` + second + "]"))
		items := slices.Collect(v.Children())
		if v.Exists() != valid || valid && string(items[1].Raw()) != second {
			t.Errorf("ending in %s: valid is %v", second[len(second)-4:], v.Exists())
		}
	}
}

func TestRecordsAcrossBlocks(t *testing.T) {
	const n = 60_000
	item := `{"a":"\u00e9\"","b":[true,-1.5]}`
	text := "[" + strings.Repeat(item+",\n", n) + `"` + strings.Repeat("x", 3*blockSize) + `"]`
	stream, items := NewStream(strings.NewReader(text)), 0
	var block Block
	for err := error(nil); !errors.Is(err, io.EOF); {
		if err = stream.Read(&block); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for _, r := range block.Records {
			if r.Bracket != 0 {
				continue
			}
			if items++; r.Line != items || items <= n && string(r.Raw()) != item {
				t.Fatalf("item %d is %s, on line %d", items, r.Raw(), r.Line)
			}
		}
	}
	if items != n+1 {
		t.Errorf("got %d items, want %d", items, n+1)
	}
}
