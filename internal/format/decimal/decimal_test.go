package decimal

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var leadingNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

func checkParse(t *testing.T, text string) {
	t.Helper()
	number := leadingNumber.FindString(text)
	want, err := strconv.ParseFloat(number, 64)
	if err != nil {
		number, want = "", 0
	}
	swapped := strings.NewReplacer(".", ",", ",", ".").Replace(text)
	for mark, text := range map[byte]string{'.': text, ',': swapped} {
		got, end := Parse([]byte("#"+text), 1, mark)
		if end != 1+len(number) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("Parse(%q) = %v after %d bytes, want %v after %d", text, got, end-1, want, len(number))
		}
	}
}

func checkPrint(t *testing.T, v float64) {
	t.Helper()
	if got, want := string(AppendRounded([]byte("x"), v)), "x"+strconv.FormatFloat(v, 'g', 9, 64); got != want {
		t.Fatalf("AppendRounded(%v) = %s, want %s", v, got, want)
	}
	got := string(AppendExact(nil, v))
	if got != strconv.FormatFloat(v, 'f', -1, 64) && got != strconv.FormatFloat(v, 'g', -1, 64) {
		t.Fatalf("AppendExact(%v) = %s", v, got)
	}
}

// anyNumber draws sizes from 1e-12 to 1e12, with few digits or many.
func anyNumber(r *rand.Rand) float64 {
	v := r.NormFloat64() * math.Pow10(r.IntN(25)-12)
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', r.IntN(18), 64), 64)
	return v
}

func TestParseRoundsAsStrconvDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 30_000 {
		text := strconv.FormatFloat(anyNumber(r), "efg"[r.IntN(3)], r.IntN(23)-1, 64)
		checkParse(t, text+[]string{"", ",1.5,2.5,3", "e", " "}[r.IntN(4)])
	}
}

func TestParseBreaksTiesToEven(t *testing.T) {
	for n := uint64(1<<53 - 4); n < 1<<53+8; n++ {
		for _, tail := range []string{"", ".0", ".001", ".5", "0e-1", "1e-1", "99e-2"} {
			checkParse(t, strconv.FormatUint(n, 10)+tail)
			checkParse(t, strconv.FormatUint(n/2, 10)+tail)
		}
	}
}

func TestPrintsAsStrconvDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 100_000 {
		checkPrint(t, anyNumber(r))
	}
	for power := -6; power <= 16; power++ {
		v := math.Pow10(power)
		for _, near := range []float64{v, math.Nextafter(v, 0), v * 0.9999999995, v * 1.000000005, -v * 1.5, math.Ldexp(1, 2*power)} {
			checkPrint(t, near)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", "-", ".", "-0", "+.5", "1.", "1e", "1e+", "1e400", "1e-400", "0e99999999999", "1e-0000000001", "4.9e-324",
		"18446744073709551616", "0.000000000000000000012345678901234567", "1.2345678\xff\xff", "1.12345678",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkParse)
}

func FuzzPrint(f *testing.F) {
	f.Add(0.0)
	f.Add(123456789.5)
	f.Fuzz(func(t *testing.T, v float64) {
		if math.Abs(v) <= math.MaxFloat64 {
			checkPrint(t, v)
		}
	})
}
