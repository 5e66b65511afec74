package format

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/unmix-dev/unmix/separation/notice"
)

func TestJSONShapes(t *testing.T) {
	for text, want := range map[string]string{
		`[[1,2],[3,4.5]]`: "[[1 2] [3 4.5]]",
		"\n{ \"data\" :\n[ [ 1 , null ] ,\n [NaN,-4e0] ]\n}\n": "[[1 NaN] [NaN -4]]",
		`[1, 2, 3]`:                  "[[1] [2] [3]]",
		`{"data":[[1,2,3],[4,5,6]]}`: "[[1 4] [2 5] [3 6]]",
		`{"data":[[1,2,3],[4,5,6]],"layout":"samples_by_channels"}`: "[[1 2 3] [4 5 6]]",
		`{"note":{"data":[[9]]},"data":[[1],[2]],"x":[[3]]}`:        "[[1] [2]]",
	} {
		wantRows(t, read(t, []byte(text)), want)
	}
}

func TestJSONHandsBackParameters(t *testing.T) {
	f := read(t, []byte(`{"seed": 3, "channel_names": ["a", "b"], "data": [[1,2,3],[4,5,6]], "channels": ["a"], "layout": "channels_by_samples"}`))
	if !reflect.DeepEqual(f.Params, map[string]any{"seed": 3.0, "channels": []any{"a"}}) || !slices.Equal(names(f), []string{"a", "b"}) {
		t.Errorf("got %v and %q", f.Params, names(f))
	}
}

func TestJSONRefusals(t *testing.T) {
	for _, c := range []struct {
		text  string
		kind  notice.Kind
		cause string
	}{
		{`{"rows":[[1]]}`, notice.Unusable, `no "data"`},
		{`{"data":[]}`, notice.Unusable, "empty"},
		{`{"data":7}`, notice.Unusable, "other than numbers"},
		{`[{"a":1}]`, notice.Unusable, "other than numbers"},
		{`{"data":[[1,2],[3]]}`, notice.Unusable, "row 1"},
		{`{"data":[[1,2],[3,Infinity]]}`, notice.Unusable, "row 1, column 1"},
		{`{"data":[[1,2],[3,4]],"channel_names":["a"]}`, notice.Unusable, "1 channel_names"},
		{`{"data":[[1,2],[3,4`, notice.Malformed, "cut short"},
		{`{"data":[[1]],}`, notice.Malformed, "broken"},
		{"// note\n" + `{"data":[[1,2,3,4]]}`, notice.Malformed, "broken"},
		{`{"data":[[1]],"data":[[2]]}`, notice.Malformed, "twice"},
	} {
		_, err := Read("", Limits{}, Input{Data: []byte(c.text)})
		wantRefusal(t, err, c.kind, c.cause)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"seed":1,"data":[[1,2.5e1],[null,-4]],"channel_names":["a","b"]}`))
	f.Add([]byte(`[[1, 2], [3, 4]]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		checkAnyBytes(t, text)
		var rows [][]*float64
		if json.Unmarshal(text, &rows) != nil || len(rows) == 0 || len(rows[0]) == 0 ||
			slices.ContainsFunc(rows, func(row []*float64) bool { return len(row) != len(rows[0]) || slices.Contains(row, nil) }) {
			return
		}
		file, err := Read(SamplesByChannels, Limits{}, Input{Data: text})
		if err != nil || !slices.EqualFunc(values(file), slices.Concat(rows...), func(got float64, want *float64) bool { return got == *want }) {
			t.Errorf("encoding/json reads this otherwise: %v", err)
		}
	})
}
