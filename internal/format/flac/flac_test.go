package flac

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tphakala/go-flac/pcm"
	"github.com/tphakala/simd/crc"
)

// An encoder makes each choice that the format leaves at random, however badly it compresses.
type encoder struct {
	*rand.Rand
	data []byte
	at   int // in bits
}

func (e *encoder) put(v int64, width int) {
	for bit := width - 1; bit >= 0; bit, e.at = bit-1, e.at+1 {
		if e.at%8 == 0 {
			e.data = append(e.data, 0)
		}
		e.data[e.at/8] |= byte(v>>bit&1) << (7 - e.at%8)
	}
}

func (e *encoder) putAll(values []int64, width int) {
	for _, v := range values {
		e.put(v, width)
	}
}

func (e *encoder) append(data ...byte) {
	e.data, e.at = append(e.data, data...), 8*(len(e.data)+len(data))
}

func (e *encoder) signed(width int) int64 { return int64(e.Uint64()) >> (64 - width) }

// generate returns a file, and what it should decode to.
func generate(seed uint64) (file, want []byte) {
	e := &encoder{Rand: rand.New(rand.NewPCG(seed, 0))}
	depth, channels := 4+e.IntN(29), []int{1, 2, 2, 2, 3, 8}[e.IntN(6)]
	e.append([]byte(magic + "\x80\x00\x00\x22" + "\x00\x10\xff\xff\x00\x00\x00\x00\x00\x00")...)
	e.put(8000<<8|int64(channels-1)<<5|int64(depth-1), 28)
	e.put(0, 36+128)
	start := e.IntN(3000)
	for range 1 + e.IntN(4) {
		x := make([][]int64, channels)
		samples := []int{1, 17, 192, 256, 576, 1000}[e.IntN(6)]
		for c := range x {
			x[c] = e.noise(samples, depth)
		}
		for i := range samples {
			for c := range x {
				want = binary.LittleEndian.AppendUint64(want, uint64(x[c][i]))[:len(want)+(depth+7)/8]
			}
		}
		e.frame(x, depth, start)
		start += samples
	}
	return e.data, want
}

func (e *encoder) noise(samples, depth int) []int64 {
	x, width := make([]int64, samples), min(depth, 1+e.IntN(2*depth))
	wasted, constant := e.IntN(2)*e.IntN(width), e.IntN(8) == 0
	for i := range x {
		if x[i] = e.signed(width) >> wasted << wasted; constant {
			x[i] = x[0]
		}
	}
	return x
}

func (e *encoder) frame(x [][]int64, depth, start int) {
	first, samples, stereo := len(e.data), len(x[0]), len(x)-1
	depths := slices.Repeat([]int{depth}, len(x))
	if len(x) == 2 {
		mid, side := make([]int64, samples), make([]int64, samples)
		for i := range side {
			mid[i], side[i] = (x[0][i]+x[1][i])>>1, x[0][i]-x[1][i]
		}
		switch stereo = []int{1, leftSide, sideRight, midSide}[e.IntN(4)]; stereo {
		case leftSide:
			x[1], depths[1] = side, depth+1
		case sideRight:
			x[0], depths[0] = side, depth+1
		case midSide:
			x[0], x[1], depths[1] = mid, side, depth+1
		}
	}
	sizeCode := map[int]byte{1: 6, 17: 6, 192: 1, 256: 8, 576: 2, 1000: 7}[samples]
	e.append(0xff, 0xf9, sizeCode<<4|13, byte(stereo<<4))
	e.append([]byte(string(rune(start)))...)
	e.put(int64(samples-1), map[byte]int{6: 8, 7: 16}[sizeCode])
	e.put(8000, 16)
	e.append(checksum8(e.data[first:]))
	for c := range x {
		e.subframe(x[c], depths[c])
	}
	e.append(binary.BigEndian.AppendUint16(nil, crc.Checksum16(e.data[first:]))...)
}

func (e *encoder) subframe(x []int64, depth int) {
	wasted := depth - 1
	for _, v := range x {
		wasted = min(wasted, bits.TrailingZeros64(uint64(v)))
	}
	for i := range x {
		x[i] >>= wasted
	}
	depth -= wasted
	start := func(kind int, first []int64) {
		e.put(int64(kind<<1|min(wasted, 1)), 8)
		e.put(1, wasted)
		e.putAll(first, depth)
	}
	switch choice := e.IntN(4); {
	case slices.Min(x) == slices.Max(x):
		start(0, x[:1])
	case choice == 0:
		start(1, x)
	case choice == 1: // a fixed predictor's errors are differences of differences
		order := e.IntN(5)
		errs := slices.Clone(x)
		for range order {
			for i := len(errs) - 1; i > 0; i-- {
				errs[i] -= errs[i-1]
			}
		}
		start(8+order, x[:order])
		e.residual(errs, order)
	default:
		weights, precision := make([]int64, 1+e.IntN(min(32, len(x)))), 1+e.IntN(15)
		for j := range weights {
			weights[j] = e.signed(precision)
		}
		errs, shift := slices.Clone(x), precision+e.IntN(16-precision)
		for i := len(weights); i < len(x); i++ {
			var sum int64
			for j, w := range weights {
				sum += w * x[i-1-j]
			}
			errs[i] -= sum >> shift
		}
		start(31+len(weights), x[:len(weights)])
		e.put(int64((precision-1)<<5|shift), 9)
		e.putAll(weights, precision)
		e.residual(errs, len(weights))
	}
}

func (e *encoder) residual(errs []int64, order int) {
	split := e.IntN(1 + bits.TrailingZeros(uint(len(errs))))
	for len(errs)>>split < order {
		split--
	}
	needs := func(values []int64) (width int) {
		for _, v := range values {
			width = max(width, bits.Len64(uint64(v<<1^v>>63)))
		}
		return width
	}
	width := 5
	if needs(errs[order:]) < 15 {
		width -= e.IntN(2)
	}
	e.put(int64((width-4)<<4|split), 6)
	for part := range slices.Chunk(errs, len(errs)>>split) {
		part, order = part[order:], 0
		if n := needs(part); n < 32 && e.IntN(5) == 0 {
			e.put(-1, width)
			e.put(int64(n), 5)
			e.putAll(part, n)
			continue
		}
		k := min(max(0, needs(part)-e.IntN(8)), 30)
		e.put(int64(k), width)
		for _, v := range part {
			folded := v<<1 ^ v>>63
			e.put(1, int(folded>>k)+1)
			e.put(folded, k)
		}
	}
}

func decode(file []byte) ([]byte, error) {
	s, err := Open(file)
	if err != nil {
		return nil, err
	}
	return s.Decode()
}

func TestEveryKindOfFrame(t *testing.T) {
	for seed := range uint64(400) {
		file, want := generate(seed)
		if got, err := decode(file); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d decodes wrongly (error: %v)", seed, err)
		}
	}
}

// tones is a stereo file from an encoder that is not ours.
func tones(t testing.TB, samples int) (file, want []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2 * samples {
		v := 9000*math.Sin(float64(i/2)/7) + 4000*math.Sin(float64(i/2*(1+i%2))/3) + 20*random.NormFloat64()
		want = binary.LittleEndian.AppendUint16(want, uint16(int16(v)))
	}
	var out bytes.Buffer
	if err := pcm.EncodeInterleaved(&out, pcm.Config{SampleRate: 44100, Channels: 2, BitDepth: 16, CompressionLevel: 8}, want); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), want
}

func TestAnotherEncoderAndTagsBehind(t *testing.T) {
	tag := append([]byte("TAG"), make([]byte, 125)...)
	long, wantLong := tones(t, 100_000)
	unknown, wantUnknown := generate(1)
	for i, c := range [][2][]byte{{long, wantLong}, {slices.Concat(long, []byte("APETAGEX")), wantLong}, {slices.Concat(unknown, tag), wantUnknown}} {
		if got, err := decode(c[0]); err != nil || !bytes.Equal(got, c[1]) {
			t.Errorf("file %d decodes wrongly (error: %v)", i, err)
		}
	}
}

func TestDamageAnywhereIsRefused(t *testing.T) {
	known, _ := tones(t, 9000)
	unknown := slices.Clone(known)
	clear(unknown[22:26])
	for _, file := range [][]byte{known, unknown} {
		s, err := Open(file)
		if err != nil {
			t.Fatal(err)
		}
		for at := len(file) - len(s.data); at < len(file); at += 23 {
			flipped := slices.Clone(file)
			flipped[at] ^= 1 << (at % 8)
			if _, err := decode(flipped); err == nil {
				t.Fatalf("a wrong bit in byte %d went unseen", at)
			}
			if _, err := decode(file[:at+1]); err == nil && at+1 < len(file) {
				t.Fatalf("a cut after byte %d went unseen", at)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(12) {
		file, _ := generate(seed)
		f.Add(file[len(magic):min(len(file), 600)])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		file := append([]byte(magic), body...)
		const metadata = 42
		sum := crc.Checksum16(file[min(metadata, len(file)):]) // so that changed frames are decoded
		file = binary.BigEndian.AppendUint16(file, sum)
		s, err := Open(slices.Clip(file))
		if err != nil {
			return
		}
		if got, err := s.Decode(); err == nil && len(got) != s.Samples*s.Channels*s.SampleSize() {
			t.Fatalf("got %d bytes for %d samples", len(got), s.Samples)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	file, want := tones(b, 1_000_000)
	b.SetBytes(int64(len(want)))
	for b.Loop() {
		if _, err := decode(file); err != nil {
			b.Fatal(err)
		}
	}
}
