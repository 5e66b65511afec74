package format

import (
	"encoding/json"
	"strings"
	"testing"
)

// What version 1 stored. These must open, unchanged, in every later release.
const (
	storedTableV1 = `{"version":1,"format":"csv","samples":2,"channels":[{"name":"a","step":0.1},{"name":"b"}],"sample_rate":250,
		"text":[{"name":"day","position":1}],"as_sent":false,"storage":{"matrix":{"kind":"f","size":8,"start":0,"rows":2,"columns":2,"gain":1},
		"table":true,"header":true,"text":[{"name":"day","position":1}],"stated_rate":250}}`
	storedArrayV1 = `{"version":1,"format":"npy","samples":2,"channels":[{},{}],"transposed":true,"as_sent":true,
		"storage":{"matrix":{"kind":"u","size":2,"big_endian":true,"start":3,"rows":2,"columns":2,"column_major":true,"gain":0.5,"offset":-1}}}`
	storedEDFV1 = `{"version":1,"format":"edf","samples":2,"channels":[{},{},{},{},{}],"as_sent":true,"storage":{"edf":{"records":1,"record_rows":2}}}`
)

func load(description string, stored []byte) (*File, error) {
	var d Description
	if err := json.Unmarshal([]byte(description), &d); err != nil {
		return nil, err
	}
	return Load(d, stored)
}

func TestVersion1StillOpens(t *testing.T) {
	for _, c := range []struct {
		description string
		stored      []byte
		csv         string
	}{
		{storedTableV1, pack(le, "unmix decoded 1\n", []float64{1.5, 2, 3, 4}, "a\x00b\x00Mon\x00Tue\x00"), "1.5,Mon,2\n3,Tue,4\n"},
		{storedArrayV1, []byte("...\x00\x02\x00\x04\x00\x06\x01\x00"), "0,1\n2,127\n"},
		{storedEDFV1, sleepEDF("EDF+C", 1, "+4")[:1792+84], "0,4,8,10,18\n2,6,9,14,20\n"},
	} {
		f, err := load(c.description, c.stored)
		if err != nil {
			t.Fatal(err)
		}
		if _, rows, _ := strings.Cut(string(write(t, "csv", wholeTable(f))), "\n"); rows != c.csv {
			t.Errorf("got %q, want %q", rows, c.csv)
		}
		for size := range len(c.stored) {
			if _, err := load(c.description, c.stored[:size]); err == nil {
				t.Errorf("%d of %d stored bytes were enough for %s", size, len(c.stored), c.description)
			}
		}
		if _, err := load(strings.Replace(c.description, `"version":1`, `"version":2`, 1), c.stored); err == nil {
			t.Error("a newer version was opened")
		}
	}
}
