package format

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/internal/format/packed"
	"github.com/unmix-dev/unmix/separation/notice"
)

const npyMagic = "\x93NUMPY"

// The header is a Python dictionary with these three keys.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)(\w)(\d*)[^'"]*['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
)

func readNPY(data []byte, limits Limits) (*File, error) {
	header, start, err := npyHeader(data)
	if err != nil {
		return nil, err
	}
	kind, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if kind == nil || order == nil || shape == nil {
		return nil, notice.Malformed.Errorf("the NPY header lacks descr, fortran_order or shape; save the array with numpy.save")
	}
	m := packed.Matrix{Start: start, ColumnMajor: order[1] == "True", Gain: 1}
	m.Kind, m.BigEndian = packed.Kind(kind[2]), kind[1] == ">"
	m.Size, _ = strconv.Atoi(kind[3]) // no size leaves the sample invalid
	if !m.Valid() {
		return nil, notice.Unsupported.Errorf("the NPY array does not hold plain real numbers (%.60s); save it as integers, float32 or float64", kind[0])
	}
	var sides []int
	for _, side := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(side) // too large a side becomes the largest int, which cannot fit
		sides = append(sides, n)
	}
	switch len(sides) {
	case 1:
		m.Rows, m.Columns = sides[0], 1
	case 2:
		m.Rows, m.Columns = sides[0], sides[1]
	default:
		return nil, notice.Unusable.Errorf("the NPY array has %d dimensions; reshape it to two, samples by channels", len(sides))
	}
	if m.Rows == 0 || m.Columns == 0 {
		return nil, notice.Unusable.Errorf("the NPY array is empty (%d × %d); send a recording with samples", m.Rows, m.Columns)
	}
	if !m.Fits(len(data)) {
		return nil, notice.Malformed.Errorf("the NPY header promises %d × %d values of %d bytes, but only %d bytes follow it; the file is cut short, so send it again",
			m.Rows, m.Columns, m.Size, len(data)-start)
	}
	if hasPrefix(data[m.End():], npyMagic) {
		return nil, notice.Unusable.Errorf("the NPY file holds several arrays; stack them into one")
	}
	f := matrixFile("npy", m, data)
	f.Description.AsSent, f.Description.Storage.Table = true, true
	return f, limits.checkSize(m.End() - m.Start)
}

// npyHeader returns the dictionary, and where the values start.
func npyHeader(data []byte) (header string, start int, err error) {
	const longest = 1 << 16 // only record types, which are refused anyway, need more
	if len(data) >= 12 {
		from, length := 12, int64(binary.LittleEndian.Uint32(data[8:]))
		switch major := data[6]; major {
		case 1:
			from, length = 10, length&0xffff
		case 2, 3:
		default:
			return "", 0, notice.Unsupported.Errorf("the NPY file has version %d, and unmix reads 1 to 3; save it with numpy.save", major)
		}
		if length <= int64(len(data)-from) {
			return string(data[from:][:min(length, longest)]), from + int(length), nil
		}
	}
	return "", 0, notice.Malformed.Errorf("the NPY file ends inside its header; send it again")
}

// writeNPY keeps the precision of the file that the table came from.
func writeNPY(w io.Writer, t Table) error {
	sample, encode := packed.Native[float64](), packed.AppendNative[float64]
	if t.Origin != nil && t.Origin.fitsFloat32() {
		sample, encode = packed.Native[float32](), packed.AppendNative[float32]
	}
	order := '<'
	if sample.BigEndian {
		order = '>'
	}
	samples, channels := t.Dims()
	dictionary := fmt.Sprintf("{'descr': '%cf%d', 'fortran_order': False, 'shape': (%d, %d), }", order, sample.Size, samples, channels)
	const headerSize = 128 // a multiple of 64, as the format asks
	header := fmt.Appendf(nil, "%s\x01\x00%c\x00%-*s\n", npyMagic, headerSize-10, headerSize-11, dictionary)
	if err := begin(w, header, samples*channels*sample.Size); err != nil {
		return err
	}
	return stream(w, t, runRows(t), func(dst []byte, rows []float64, _ int) []byte { return encode(dst, rows) })
}
