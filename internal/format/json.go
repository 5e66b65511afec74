package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/unmix-dev/unmix/separation/notice"
)

// jsonStart tells a document from a table whose title or header starts with a bracket.
var jsonStart = regexp.MustCompile(`^\s*(\{\s*["'}]|\[\s*([\[\]{]|"[^"]*"\s*[,\]]|(-?[\d.]+([eE][-+]?\d+)?|null|NaN)\s*,))|"data"\s*:\s*\[`)

func isJSON(text []byte) bool {
	head := text[:min(len(text), 1024)]
	return bytes.ContainsAny(head, "[{") && jsonStart.Match(head) // the first test spares tables the second
}

const jsonShape = `send {"data": [[1.5, 2], [3, 4]]}, with a row of numbers for each sample`

// readJSON takes rows of numbers, alone or as "data" with "channel_names" and parameters beside it.
func readJSON(text []byte, limits Limits) (*File, error) {
	start, end, err := findData(text)
	if err != nil {
		return nil, err
	}
	var params map[string]any
	var labels struct {
		Names []string `json:"channel_names"`
	}
	if before, after := bytes.TrimSpace(text[:start]), bytes.TrimSpace(text[end:]); len(before) > 0 {
		if len(before)+len(after) > jsonBesideData {
			return nil, errBesideData
		}
		rest := bytes.Join([][]byte{before, after}, []byte("null"))
		if err := json.Unmarshal(rest, &params); err != nil {
			return nil, notice.Malformed.Errorf("the JSON is broken (%v); %s", err, jsonShape)
		}
		if err := json.Unmarshal(rest, &labels); err != nil {
			return nil, notice.Unusable.Errorf("channel_names must be a list of strings")
		}
		if params["data"] != nil {
			return nil, notice.Malformed.Errorf(`the JSON has "data" twice; %s`, jsonShape)
		}
		delete(params, "data")
		delete(params, "channel_names")
	} else if len(after) > 0 {
		return nil, notice.Malformed.Errorf("the JSON goes on after its rows, with %.20q; %s", after, jsonShape)
	}
	values, columns, err := parseJSONRows(text[start:end], limits)
	if err != nil {
		return nil, err
	}
	if rows := len(values) / columns; labels.Names != nil && len(labels.Names) != columns {
		if len(labels.Names) != rows {
			return nil, notice.Unusable.Errorf("there are %d channel_names for %d columns; give one for each", len(labels.Names), columns)
		}
		f := tableFile("json", values, columns, nil) // the names label the rows
		f.Params, f.Description.Storage.Text = params, []TextColumn{{Name: "channel_names"}}
		f.appendCells(labels.Names)
		return f, nil
	}
	f := tableFile("json", values, columns, labels.Names)
	f.Params = params
	return f, nil
}

// jsonBesideData bounds the names and parameters, which take many times their size to decode.
const jsonBesideData = 1 << 20

var errBesideData = notice.Unusable.Errorf(`the JSON holds more than a megabyte beside "data"; %s`, jsonShape)

// findData locates the array of rows without decoding it, which encoding/json would do slowly and on one core.
func findData(text []byte) (start, end int, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text[:min(len(text), jsonBesideData)]))
	token, err := decoder.Token()
	if _, opens := token.(json.Delim); err == nil && !opens {
		err = fmt.Errorf("it starts with %.20q", text)
	}
	for found := token == json.Delim('['); !found && err == nil; {
		if !decoder.More() {
			return 0, 0, notice.Unusable.Errorf(`the JSON has no "data"; %s`, jsonShape)
		}
		if token, err = decoder.Token(); token == "data" {
			found, start = true, int(decoder.InputOffset())
		} else if err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	if err != nil && len(text) > jsonBesideData {
		return 0, 0, errBesideData
	} else if err != nil {
		return 0, 0, notice.Malformed.Errorf("the JSON is broken (%v); %s", err, jsonShape)
	}
	start = len(text) - len(bytes.TrimLeft(text[start:], ": \t\r\n"))
	// Numbers hold no quote, so the rows end before the next key.
	rows, _, _ := bytes.Cut(text[start:], []byte{'"'})
	end = bytes.LastIndexByte(rows, ']') + 1
	if !hasPrefix(rows, "[") || bytes.Count(rows, []byte{'['}) != bytes.Count(rows, []byte{']'}) {
		if hasPrefix(rows, "[") && start+len(rows) == len(text) {
			return 0, 0, notice.Malformed.Errorf("the JSON ends inside its rows; the file is cut short, so send it again")
		}
		return 0, 0, notice.Unusable.Errorf("the JSON's data holds something other than numbers, near %.30q; %s", text[start+max(0, len(rows)-10):], jsonShape)
	}
	return start, start + end, nil
}

func writeJSON(w io.Writer, t Table) error {
	head, err := json.Marshal(struct {
		Names      []string `json:"channel_names"`
		SampleRate float64  `json:"sample_rate,omitempty"`
	}{t.Names, t.SampleRate})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, `%s,"data":[`, head[:len(head)-1]); err != nil {
		return err
	}
	_, channels := t.Dims()
	appendNumber := t.printer()
	err = stream(w, t, runRows(t), func(dst []byte, rows []float64, row int) []byte {
		for ; len(rows) > 0; rows, row = rows[channels:], row+1 {
			if row > 0 {
				dst = append(dst, ',')
			}
			dst = append(dst, '\n', '[')
			for _, v := range rows[:channels] {
				if isFinite(v) {
					dst = append(appendNumber(dst, v), ',')
				} else {
					dst = append(dst, "null,"...)
				}
			}
			dst[len(dst)-1] = ']'
		}
		return dst
	})
	if err == nil {
		_, err = io.WriteString(w, "\n]}\n")
	}
	return err
}
