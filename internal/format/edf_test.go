package format

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

// sleepEDF is an EDF+ file of three records of two seconds, with channels at 2, 2, 1, 4 and 2 Hz.
// It is laid out from the standard, without the package's writer.
func sleepEDF(variant string, records int, thirdStart string) []byte {
	var file []byte
	fields := func(width int, texts ...string) {
		for _, text := range texts {
			file = append(file, (text + strings.Repeat(" ", width))[:width]...)
		}
	}
	each := func(width int, text string) { fields(width, slices.Repeat([]string{text}, 6)...) }
	fields(8, "0")
	fields(80, "P1 F X Ann", "Startdate 31-DEC-2019 X X X")
	fields(8, "31.12.19", "23.59.58", "1792")
	fields(44, variant)
	fields(8, fmt.Sprint(records), "2")
	fields(4, "6")
	fields(16, "Fz", "Cz \xb5V", "Breath", "ECG", "Status", "EDF Annotations")
	each(80, "AgCl")
	each(8, "uV")
	each(8, "-50")
	each(8, "150")
	each(8, "-200")
	each(8, "200")
	each(80, "")
	fields(8, "4", "4", "2", "8", "4", "20")
	each(32, "")
	for record, notes := range []string{"+0\x14\x14\x00+1\x153\x14Rest\x14\x00", "+2\x14\x14Aufwachen \xc3\xa4\x14\x00", thirdStart + "\x14\x14\x00+5.5\x14End\x14\x00"} {
		for i := range 22 {
			file = le.AppendUint16(file, uint16(2*(22*record+i)-100))
		}
		file = append(append(file, notes...), make([]byte, 40-len(notes))...)
	}
	return file
}

func wantTexts(t *testing.T, file []byte, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !bytes.Contains(file, []byte(text)) {
			t.Errorf("%q is not in %q", text, bytes.Join(bytes.Fields(file), []byte(" ")))
		}
	}
}

func TestEDFChannels(t *testing.T) {
	for _, records := range []int{3, -1} {
		f := read(t, append(sleepEDF("EDF+C", records, "+4"), "part of a record"...))
		wantRows(t, signal.Slice(f, 2, 5), "[[2 6 9 14 20] [3 7 9 16 21] [22 26 30 32 40]]")
		const want = "[{Fz 0.5 } {Cz µV 0.5 } {Breath 0.5 slower channel} {ECG 0.5 faster channel} {Status 0.5 trigger channel}]"
		if fmt.Sprint(f.Channels) != want || f.SampleRate != 2 || f.Description.Samples != 12 || !f.Drifts {
			t.Errorf("got %+v", f.Description)
		}
	}
	_, err := Read("", Limits{}, Input{Data: sleepEDF("EDF+C", 99999999, "+4")})
	wantRefusal(t, err, notice.Malformed, "promises 99999999 records")
}

func TestEDFComesBackWhole(t *testing.T) {
	original := sleepEDF("EDF+D", 3, "+4.5")
	f := read(t, original)
	for _, name := range []string{"edf", "bdf"} {
		out := write(t, name, wholeTable(f))
		wantTexts(t, out, "P1 F X Ann", "DF+D", "AgCl", "+1\x153\x14Rest\x14", "+2\x14Aufwachen ä\x14", "+4.5\x14\x14\x00", "+5.5\x14End\x14")
		if back := read(t, out); !same(values(back), values(f)) || !slices.Equal(back.Channels, f.Channels) {
			t.Errorf("got %+v", back.Description)
		}
		if name == "edf" && !bytes.Equal(out[1792:][:44], original[1792:][:44]) {
			t.Error("the samples of the first record changed")
		}
	}
}

func TestEDFWidensARangeThatNoLongerFits(t *testing.T) {
	table := wholeTable(read(t, sleepEDF("EDF+C", 3, "+4")))
	changed := signal.Collect(table)
	changed.Data[0], changed.Data[3], table.Signal = -1234.5, 7, changed
	back := read(t, write(t, "edf", table))
	if !slices.EqualFunc(values(back), changed.Data, func(got, want float64) bool { return math.Abs(got-want) < 0.02 }) || back.Channels[1].Step != 0.5 {
		t.Errorf("got %v, %+v", values(back), back.Channels)
	}
}

func TestEDFOfSomeRowsMovesItsStartAndAnnotations(t *testing.T) {
	f := read(t, sleepEDF("EDF+C", 3, "+4"))
	table := wholeTable(f)
	table.Signal, table.Start = signal.Slice(f, 5, 10), 5
	out := write(t, "edf", table)
	wantTexts(t, out, "Startdate 01-JAN-2020", "01.01.2000.00.00", "+0.5\x14\x14\x00", "+0.5\x151.5\x14Rest\x14")
	if !same(values(read(t, out)), values(table)) || bytes.Contains(out, []byte("End")) || bytes.Contains(out, []byte("Aufwachen")) {
		t.Errorf("got %q", out)
	}
}

func TestEDFOfSourcesKeepsAnnotations(t *testing.T) {
	table := plainTable(noise(12, 2), 2)
	table.Origin = read(t, sleepEDF("EDF+C", 3, "+4"))
	wantTexts(t, write(t, "edf", table), "channel_1", "+1\x153\x14Rest\x14")
}

func TestEDFMarksWhatItMadeUp(t *testing.T) {
	table := plainTable(dense(1, 1, math.NaN(), math.NaN(), 4, 5), 256)
	table.Names = []string{"EDF Annotations"}
	out := write(t, "edf", table)
	wantTexts(t, out, "+0.00390625\x150.0078125\x14BAD_missing\x14", "+0.01953125\x150.00390625\x14BAD_ACQ_SKIP\x14")
	if f := read(t, out); f.Description.Samples != 6 || f.SampleRate != 256 {
		t.Errorf("got %+v", f.Description)
	}
}

func FuzzEDF(f *testing.F) {
	// The header is long and mostly blank, so the fuzzer patches a good file.
	f.Add(uint16(236), []byte("-1"), uint16(1836), []byte("-7.5\x151\x14"))
	f.Add(uint16(880), []byte("1e-9"), uint16(1552), []byte("0"))
	f.Add(uint16(176), []byte(" "), uint16(168), []byte("unknown"))
	f.Add(uint16(244), []byte(".001"), uint16(0), []byte("\xffBIOSEMI"))
	f.Fuzz(func(t *testing.T, at uint16, patch []byte, secondAt uint16, second []byte) {
		file := sleepEDF("EDF+D", 3, "+9")
		copy(file[int(at)%len(file):], patch)
		copy(file[int(secondAt)%len(file):], second)
		checkAnyBytes(t, file)
	})
}
