package format

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

func dense(channels int, data ...float64) signal.Signal {
	return signal.Dense[float64]{Channels: channels, Data: data}
}

func plainTable(s signal.Signal, rate float64) Table {
	return Table{Signal: s, Names: screen.Names(&signal.Recording{Signal: s}), SampleRate: rate}
}

// wholeTable is the reconstruction of f with nothing removed.
func wholeTable(f *File) Table {
	return Table{Signal: f.Signal, Names: screen.Names(f.Recording), SampleRate: f.SampleRate, Origin: f, SameChannels: true}
}

func write(t tester, name string, table Table) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, name, table); err != nil {
		t.Fatalf("writing %s: %v", name, err)
	}
	return out.Bytes()
}

// anyTable draws noise of any length, unit and offset, with a gap of one value and one of a row.
func anyTable(t *rapid.T) Table {
	samples := rapid.OneOf(rapid.IntRange(8, 300), rapid.IntRange(8, 30_000)).Draw(t, "samples")
	x := noise(samples, rapid.IntRange(1, 7).Draw(t, "channels"))
	unit, offset := math.Pow10(rapid.IntRange(-15, 12).Draw(t, "unit")), rapid.SampledFrom([]float64{0, -20}).Draw(t, "offset")
	for i, v := range x.Data {
		if x.Data[i] = (v + offset) * unit; i == 1 || i/x.Channels == 5 {
			x.Data[i] = math.NaN()
		}
	}
	return plainTable(x, rapid.SampledFrom([]float64{1, 128, 250, 256, 44100}).Draw(t, "rate"))
}

func TestExactFormatsRoundTrip(t *testing.T) {
	for _, name := range []string{"csv", "json", "npy"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			table := anyTable(t)
			data := write(t, name, table)
			f := read(t, data)
			if !same(values(f), values(table)) || name != "npy" && !slices.Equal(names(f), table.Names) || name == "json" && !json.Valid(data) {
				t.Fatalf("%.300q came back as %+v", data, f.Description)
			}
		}))
	}
}

func TestWAVRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := anyTable(t)
		f, want := read(t, write(t, "wav", table)), values(table)
		var peak float64
		for i, v := range want {
			if math.IsNaN(v) {
				want[i] = 0
			}
			peak = max(peak, math.Abs(want[i]))
		}
		near := func(got, want float64) bool { return math.Abs(got-want*wavPeak/peak) <= 0x1.01p-16 }
		if !slices.EqualFunc(values(f), want, near) || f.SampleRate != table.SampleRate {
			t.Fatalf("it came back as %+v", f.Description)
		}
	})
}

func TestEDFRoundTrip(t *testing.T) {
	for name, levels := range map[string]float64{"edf": 0x1p16, "bdf": 0x1p24} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			table := anyTable(t)
			f, want, spans := read(t, write(t, name, table)), values(table), measure(table)
			samples, channels := table.Dims()
			padding := f.Description.Samples - samples
			if !slices.Equal(names(f), table.Names) || math.Abs(f.SampleRate/table.SampleRate-1) > 1e-12 || padding < 0 || padding > 0 && table.SampleRate <= 250 {
				t.Fatalf("it came back as %+v", f.Description)
			}
			for i, got := range values(f)[:len(want)] {
				s := spans[i%channels]
				if math.Abs(got-want[i]) > (s.greatest-s.least)/levels {
					t.Fatalf("value %d is %g, want %g", i, got, want[i])
				}
			}
		}))
	}
}

func TestCSVCarriesWhatWasSetAside(t *testing.T) {
	f := read(t, []byte("n;when;a;note;b\n0;Mon;1,5;;2\n1;Tue;3;\"x, \"\"y\"\"\";4\n2;Wed;;z;1557936053329\n"))
	table := wholeTable(f)
	table.Signal, table.Start = signal.Slice(f, 1, 3), 1
	if got, want := string(write(t, "csv", table)), "n,when,a,note,b\n1,Tue,3,\"x, \"\"y\"\"\",4\n2,Wed,,z,1557936053329\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	sources := Table{Signal: dense(1, 1.0/3, math.NaN()), Names: []string{"s"}, Origin: f, Start: 1, Carry: []int{0}}
	if got, want := string(write(t, "csv", sources)), "when,note,n,s\nTue,\"x, \"\"y\"\"\",1,0.333333333\nWed,z,2,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThinnedTablesKeepTheirDigits(t *testing.T) {
	table := wholeTable(read(t, []byte("a\n1\n2\n")))
	for same, want := range map[bool]string{true: "a\n0.3333333333333333\n", false: "a\n0.333333333\n"} {
		table.SameChannels = same
		if got := string(write(t, "csv", table.Thinned(dense(1, 1.0/3)))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCSVRunsNoFormula(t *testing.T) {
	f := read(t, []byte("=1+1,@b,-c,d\n+cmd,1,-2,\"a;=b\"\n\" =x\",3,4,y\n"))
	got, err := csv.NewReader(bytes.NewReader(write(t, "csv", wholeTable(f)))).ReadAll()
	want := [][]string{{"'=1+1", "'@b", "'-c", "d"}, {"'+cmd", "1", "-2", "a;=b"}, {"'=x", "3", "4", "y"}}
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNPYKeepsThePrecisionOfItsOrigin(t *testing.T) {
	for descr, body := range map[string]any{"'<f4'": []float32{0.1, 2}, "'<f8'": []float64{0.1, 2}} {
		data := npyFile(descr, "False", "(2, 1)", body)
		if got := write(t, "npy", wholeTable(read(t, data))); !bytes.Equal(got, data) {
			t.Errorf("got %q, want %q", got, data)
		}
	}
}

// filling takes so many bytes and then fails.
type filling struct{ room int }

func (w *filling) Write(p []byte) (int, error) {
	if w.room -= len(p); w.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteFailures(t *testing.T) {
	table := plainTable(noise(100_000, 3), 100)
	for _, output := range Outputs() {
		size := len(write(t, output.Name, table))
		for _, room := range []int{0, size / 2, size - 1} {
			if err := Write(&filling{room}, output.Name, table); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%s with room for %d of %d bytes: %v", output.Name, room, size, err)
			}
		}
	}
	table.SampleRate = 0
	wantRefusal(t, Write(&filling{}, "wav", table), notice.Unusable, "sample_rate")
	wantRefusal(t, Write(&filling{}, "xlsx", table), notice.Unusable, "csv, json")
}

type expectant struct {
	bytes.Buffer
	expected int
}

func (e *expectant) Expect(bytes int) { e.expected = bytes }

func TestBinaryFormatsAnnounceTheirSize(t *testing.T) {
	oddDeepAudio := read(t, wavFile(fmtChunk(le, wavPCM, 1, 3, 24), "data", uint32(3), "abc\x00"))
	for _, table := range []Table{plainTable(noise(20_001, 3), 250), wholeTable(oddDeepAudio)} {
		for _, name := range []string{"npy", "wav"} {
			var w expectant
			if err := Write(&w, name, table); err != nil || w.expected != w.Len() {
				t.Errorf("%s announced %d bytes and wrote %d (error: %v)", name, w.expected, w.Len(), err)
			}
		}
	}
}
