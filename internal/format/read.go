package format

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unmix-dev/unmix/internal/format/edf"
	"github.com/unmix-dev/unmix/internal/format/flac"
	"github.com/unmix-dev/unmix/separation/notice"
)

// An Input is one uploaded file. Read never changes Data, but the File may refer to it.
type Input struct {
	Name string // only used to name the channel of a mono file among several
	Data []byte
}

// Read decodes one file, or one mono file for each microphone, telling the format from the bytes.
// An empty layout leaves the choice to the file's shape. Faults in the input are *notice.Refusal.
func Read(layout string, limits Limits, inputs ...Input) (*File, error) {
	switch len(inputs) {
	case 0:
		return nil, notice.Malformed.Errorf("there is no file; send a recording")
	case 1:
		return readOne(inputs[0].Data, layout, limits)
	}
	return readMicrophones(inputs, limits)
}

func readOne(data []byte, layout string, limits Limits) (*File, error) {
	compressed := hasPrefix(data, gzipMagic)
	if compressed {
		var err error
		if data, err = gunzip(data, limits); err != nil {
			return nil, err
		}
	}
	f, err := decode(data, limits)
	if err != nil {
		return nil, err
	}
	f.Description.Version = version
	f.Description.AsSent = f.Description.AsSent && !compressed
	if stated, ok := f.Params["layout"]; ok && stated != nil && layout == "" {
		layout = fmt.Sprint(stated)
	}
	delete(f.Params, "layout")
	return f.WithLayout(layout, limits)
}

func decode(data []byte, limits Limits) (*File, error) {
	switch {
	case hasPrefix(data, npyMagic):
		return readNPY(data, limits)
	case isWAV(data):
		return readWAV(data, limits)
	case flac.Is(data):
		return readFLAC(data, limits)
	case edf.Is(data):
		return readEDF(data, limits)
	}
	if err := refuseForeign(data); err != nil {
		return nil, err
	}
	text, err := withoutBOM(data, limits)
	if err != nil {
		return nil, err
	}
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, notice.Malformed.Errorf("the file is empty; send a recording as %s", readable)
	case isJSON(text):
		return readJSON(text, limits)
	}
	return readCSV(text, limits)
}

// withoutBOM returns the text behind a byte order mark, as UTF-8.
func withoutBOM(data []byte, limits Limits) ([]byte, error) {
	if !hasPrefix(data, "\xff\xfe") && !hasPrefix(data, "\xfe\xff") {
		return bytes.TrimLeft(data, "\ufeff"), nil
	}
	if err := limits.allocate(len(data)); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

const readable = "CSV or other delimited text, JSON, NPY, WAV, FLAC, EDF or BDF"

// foreign lists files that people try and unmix does not read.
var foreign = []struct {
	at          int
	magic, name string
}{
	{0, "PK\x03\x04", "a zip archive, such as .xlsx or .npz"},
	{0, "\xd0\xcf\x11\xe0", "an Excel workbook"},
	{0, "MATLAB 5.0 MAT", "a MATLAB file"},
	{0, "MATLAB 7.3 MAT", "a MATLAB file"},
	{0, "\x89HDF", "an HDF5 file"},
	{0, "PAR1\x15", "a Parquet file"},
	{0, "%PDF-", "a PDF document"},
	{0, "OggS\x00", "Ogg audio"},
	{0, "ID3\x03", "MP3 audio"},
	{0, "ID3\x04", "MP3 audio"},
	{4, "ftyp", "MP4 audio or video"},
	{8, "AIFF", "AIFF audio"},
	{0, "\x00\x00\x00\x64\x00\x00\x00\x1f", "a FIF file"},
	{0, "\x28\xb5\x2f\xfd", "compressed with Zstandard"},
	{0, "\xfd7zXZ", "compressed with xz"},
	{4, "1AY&SY", "compressed with bzip2"},
	{0, gzipMagic, "compressed twice"},
	{257, "ustar", "a tar archive"},
}

func refuseForeign(data []byte) error {
	for _, kind := range foreign {
		if hasPrefix(data[min(kind.at, len(data)):], kind.magic) {
			return notice.Unsupported.Errorf("the file is %s, which unmix does not read; send it as %s, plain or in gzip", kind.name, readable)
		}
	}
	return nil
}

func hasPrefix(data []byte, prefix string) bool {
	return bytes.HasPrefix(data, []byte(prefix))
}

func damaged(format string, err error) error {
	return notice.Malformed.Errorf("the %s file is damaged or cut short (%v); make it and send it again", format, err)
}
