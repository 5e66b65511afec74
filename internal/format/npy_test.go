package format

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/signal"
)

func npyFile(descr, fortran, shape string, body any) []byte {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, fortran, shape))
	file := pack(binary.LittleEndian, npyMagic, "\x01\x00", uint16(len(header)), header)
	if descr[1] == '>' {
		return append(file, pack(binary.BigEndian, body)...)
	}
	return append(file, pack(binary.LittleEndian, body)...)
}

func TestNPYTypesAndOrders(t *testing.T) {
	for kind, body := range map[string]any{
		"f2": []uint16{0xbc00, 0x4000, 0x4200, 0x4400}, "f4": []float32{-1, 2, 3, 4}, "f8": []float64{-1, 2, 3, 4},
		"i1": []int8{-1, 2, 3, 4}, "i2": []int16{-1, 2, 3, 4}, "i4": []int32{-1, 2, 3, 4}, "i8": []int64{-1, 2, 3, 4},
	} {
		for _, order := range "<>" {
			descr := fmt.Sprintf("'%c%s'", order, kind)
			wantRows(t, read(t, npyFile(descr, "False", "(2, 2)", body)), "[[-1 2] [3 4]]")
			wantRows(t, read(t, npyFile(descr, "True", "(2L, 2L)", body)), "[[-1 3] [2 4]]")
		}
	}
	wantRows(t, read(t, npyFile("'|u1'", "False", "(2,)", []uint8{255, 1})), "[[255] [1]]")
	wantRows(t, read(t, npyFile("'<f2'", "False", "(3,)", []uint16{1, 0xfc00, 0x7e00})), "[[5.960464477539063e-08] [-Inf] [NaN]]")
}

func TestNPYWithChannelsAsRowsReadsFromAnyRow(t *testing.T) {
	x := noise(7, 5000)
	got := values(signal.Slice(read(t, npyFile("'<f8'", "False", "(7, 5000)", x.Data)), 9, 4999))
	for i, v := range got {
		if want := x.Data[i%7*5000+9+i/7]; v != want {
			t.Fatalf("value %d is %v, want %v", i, v, want)
		}
	}
}

func TestNPYFloatsAreNotCopied(t *testing.T) {
	data := npyFile("'<f4'", "False", "(2, 2)", []float32{0, 2, 3, 4})
	f, err := Read("", Limits{}, Input{Data: data})
	if err != nil {
		t.Fatal(err)
	}
	copy(data[128:], pack(binary.LittleEndian, float32(7)))
	wantRows(t, f, "[[7 2] [3 4]]")
}

func TestNPYRefusals(t *testing.T) {
	one := npyFile("'<f8'", "False", "(1,)", 1.0)
	for _, c := range []struct {
		data  []byte
		kind  notice.Kind
		cause string
	}{
		{npyFile("'<f8'", "False", "(100000000000, 64)", 1.0), notice.Malformed, "promises"},
		{npyFile("'<f8'", "False", "(4294967296, 99999999999999999999)", 1.0), notice.Malformed, "promises"},
		{npyFile("'<c16'", "False", "(1,)", 1.0), notice.Unsupported, "<c16"},
		{npyFile("'|O'", "False", "(1,)", 1.0), notice.Unsupported, "real numbers"},
		{npyFile("[('a', '<f8')]", "False", "(1,)", 1.0), notice.Unsupported, "real numbers"},
		{npyFile("'<f8'", "False", "(1, 1, 1)", 1.0), notice.Unusable, "3 dimensions"},
		{npyFile("'<f8'", "False", "(0, 3)", ""), notice.Unusable, "empty"},
		{append(one, one...), notice.Unusable, "several arrays"},
	} {
		_, err := Read("", Limits{}, Input{Data: c.data})
		wantRefusal(t, err, c.kind, c.cause)
	}
}

func FuzzNPY(f *testing.F) {
	f.Add("'<i2'", "True", "(3, 2)", make([]byte, 12))
	f.Fuzz(func(t *testing.T, descr, fortran, shape string, body []byte) {
		checkAnyBytes(t, npyFile(descr+"  ", fortran, shape, body))
	})
}
