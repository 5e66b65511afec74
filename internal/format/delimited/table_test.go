package delimited

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/unmix-dev/unmix/separation/notice"
)

func parseString(text string) (*Table, error) {
	return Parse([]byte(text), func(int) error { return nil })
}

// summary shows names, rows and text columns on one line.
func summary(t *Table) string {
	text := fmt.Sprint(slices.Collect(slices.Chunk(t.Values, t.Columns)))
	if t.Names != nil {
		text = strings.Join(t.Names, "|") + " " + text
	}
	for _, column := range t.Text {
		text += fmt.Sprintf(" %d:%s=%s", column.Position, column.Name, strings.Join(column.Cells, "|"))
	}
	return text
}

func TestReadsTablesAsPeopleSaveThem(t *testing.T) {
	const (
		rows    = "[[1.5 -2] [3 4.25]]"
		biopac  = "take.acq\n0.5 msec/sample\n2 channels\nECG\nmV\nEMG\nmV\n"
		openBCI = "%OpenBCI Raw EEG Data\n%\n%Other Columns = EEG data with optional columns at end\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"bare":                   {"1.5,-2\n3,4.25", rows},
		"integers":               {"1,5\n2,6\n", "[[1 5] [2 6]]"},
		"one column":             {"v\n1.5\n2\n", "v [[1.5] [2]]"},
		"one row":                {"1 2 3\n", "[[1 2 3]]"},
		"aligned":                {"   a      b\n  1.5    -2 \n    3  4.25\n", "a|b " + rows},
		"padded tabs and CR":     {"  1.5\t  -2\t\r  3\t  4.25\t\r", rows},
		"tabs and spaces":        {"1.5\t-2 7\n3\t4.25 8\n", "[[1.5 -2 7] [3 4.25 8]]"},
		"comma and space":        {"1, 2\n3, 4\n", "[[1 2] [3 4]]"},
		"spaces, decimal commas": {"1,5 -2\n3 4,25\n", rows},
		"quoted decimal commas":  {"\"1,5\",-2\n3,\"4,25\"\n", rows},
		"doubled CR":             {"1.5,-2\r\r\n3,4.25\r\r\n\x1a", rows},
		"separator hint":         {"sep=;\na;b\n1,5;-2\n3;4,25\n", "a|b " + rows},
		"title with a comma":     {"Lab 4, Monday\na,b\n1.5,-2\n3,4.25\n", "a|b " + rows},
		"padded title":           {"Run 7,\n,\na,b\n1.5,-2\n,\n3,4.25\n", "a|b " + rows},
		"title and no header":    {"Run\n1,2,3\n4,5,7\n", "[[1 2 3] [4 5 7]]"},
		"title with a number":    {"Subject,12\nx,y,z\n1,2,4\n4,5,7\n", "x|y|z [[1 2 4] [4 5 7]]"},
		"title of numbers":       {"2 3\n1 2 4\n4 5 7\n", "[[1 2 4] [4 5 7]]"},
		"units":                  {"a,b\nmV,µV\n1.5,-2\n3,4.25\n", "a|b " + rows},
		"dashes for units":       {"a,b\n-,-\n1.5,-2\n3,4.25\n", "a|b " + rows},
		"NumPy's header":         {"# a b\n1.5 -2\n3 4.25\n", "a|b " + rows},
		"commented header":       {"% made by, us\n#a,b\n1.5,-2\n3,4.25\n", "a|b " + rows},
		"setting as a comment":   {"# gain: 24\n1.5 -2\n3 4.25\n", rows},
		"comment between rows":   {"1.5,-2\n# pause\n3,4.25\n", rows},
		"remark behind a row":    {"1.5,-2,# stim, left\r\n3,4.25\r\n5,6\r\n", "[[1.5 -2] [3 4.25] [5 6]]"},
		"settings over names":    {"title:x, rate:128, type:EEG\na,b\n1.5,-2\n3,4.25\n", "a|b " + rows},
		"two header lines":       {"Price,Price\nA,B\nDay,\n1.5,-2\n3,4.25\n", "A|B " + rows},
		"names like formulas":    {"=1+1,@b\n1.5,-2\n3,4.25\n", "=1+1|@b " + rows},
		"name like a comment":    {"#,b\n1.5,-2\n3,4.25\n", "#|b " + rows},
		"quoted names":           {"\"a, \"\"x\"\"\",\"b\nc\"\n1.5,-2\n3,4.25\n", "a, \"x\"|b\nc " + rows},
		"Windows-1252":           {"M\xe4rz,\xb5V \x80\n1.5,-2\n3,4.25\n", "März|µV € " + rows},
		"UTF-8":                  {"März,左\n1.5,-2\n3,4.25\n", "März|左 " + rows},
		"pandas' index":          {",a\n0,1.5\n1,2.5\n", "|a [[0 1.5] [1 2.5]]"},
		"pandas' numbers":        {"0,1\n1.5,-2.0\n3.0,4.25\n", "0|1 " + rows},
		"pandas' both":           {",0,1\n0,1.5,-2\n1,3,4\n2,5,5\n", "|0|1 [[0 1.5 -2] [1 3 4] [2 5 5]]"},
		"numbers as names":       {"t,400,410\n0,1.5,2\n1,3,4\n", "t|400|410 [[0 1.5 2] [1 3 4]]"},
		"numbers over dates":     {"day,400,410\n2024-01-01,1,2\n2024-01-02,3,4\n", "400|410 [[1 2] [3 4]] 0:day=2024-01-01|2024-01-02"},
		"a row that counts":      {"0,1,2\n5,3,8\n7,7,1\n4,4,4\n", "[[0 1 2] [5 3 8] [7 7 1] [4 4 4]]"},
		"R's row names":          {"\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 3 4.25\n", "|a|b [[1 1.5 -2] [2 3 4.25]]"},
		"labels":                 {"Trial 1\t1.5\t-2\nTrial 2\t3\t4.25\n", rows + " 0:=Trial 1|Trial 2"},
		"labels like comments":   {"#1,1.5,-2\n#2,3,4.25\n", rows + " 0:=#1|#2"},
		"footer":                 {"1.5,-2\n3,4.25\nEND\n", rows},
		"footer under labels":    {"x,1.5,-2\ny,3,4.25\nEND\n\n\"Saved by Kim\"", rows + " 0:=x|y"},
		"footer under dates":     {"1 May,1.5,-2\n2 May,3,4.25\nEND,,\n", rows + " 0:=1 May|2 May"},
		"last label, no values":  {"x,1.5,-2\ny,3,4.25\nz,,\n", "[[1.5 -2] [3 4.25] [NaN NaN]] 0:=x|y|z"},
		"last date, no values":   {"1 May,1.5,-2\n2 May,3,4.25\n3 May\n", "[[1.5 -2] [3 4.25] [NaN NaN]] 0:=1 May|2 May|3 May"},
		"BIOPAC":                 {biopac + "CH1\tCH2\t\n2\t1\t\n1.5\t-2\t\n3\t4.25\t\n", "CH1|CH2 " + rows},
		"BIOPAC with time":       {biopac + "sec\tCH1\t\n\t2\t\n1.5\t-2\t\n3\t4.25\t\n", "sec|CH1 " + rows},
		"BIOPAC with words":      {biopac + "CH1,CH2,\n2 samples,1 samples,\n1.5,-2,\n3,4.25,\n", "CH1|CH2 " + rows},
		"BIOPAC without titles":  {"CH1,CH2\n2,2\n1.5,-2.0\n3,4.25\n", "CH1|CH2 " + rows},
		"BIOPAC's names alone":   {"CH1,CH2\n2,2\n1,3\n3,4\n", "CH1|CH2 [[2 2] [1 3] [3 4]]"},
		"OpenBCI, few longer":    {openBCI + "0, 1.5\n1, 2.5, 7, 8, 9\n2, 3.5\n", "[[0 1.5 NaN NaN NaN] [1 2.5 7 8 9] [2 3.5 NaN NaN NaN]]"},
		"OpenBCI, most longer":   {openBCI + "0, 1.5\n1, 2.5, 7\n2, 3.5, 8\n", "[[0 1.5 NaN] [1 2.5 7] [2 3.5 8]]"},
		"OpenBCI, none longer":   {openBCI + "1.5, -2\n3, 4.25\n", rows},
		"days, decimal commas":   {"30.11;1,5;-2,000\n01.12;3,0000;4,25\n", rows + " 0:=30.11|01.12"},
		"stray quote":            {"1.5,\"5 in,-2\n3,6\" x,4.25\n", rows + " 1:=\"5 in|6\" x"},
		"missing values":         {"a,b,c\nNaN,NA,#N/A\n,2,?\n#N/A,-nan,6\n7,8,9\n", "a|b|c [[NaN NaN NaN] [NaN 2 NaN] [NaN NaN 6] [7 8 9]]"},
		"short rows":             {"a,b,note\n1.5,-2\n3,4.25\n,,blink\n", "a|b [[1.5 -2] [3 4.25] [NaN NaN]] 2:note=||blink"},
		"empty first column":     {",a,b\n,1.5,-2\n,3,4.25\n", "a|b " + rows},
		"thousands":              {"\"1,234.5\",2\n\"-1,234,567.0\",3.5\n", "[[1234.5 2] [-1.234567e+06 3.5]]"},
		"European thousands":     {"1.234,5;2\n1 234,5;3,5\n", "[[1234.5 2] [1234.5 3.5]]"},
		"three decimals":         {"1,234;2,500\n3,125;4,000\n", "[[1.234 2.5] [3.125 4]]"},
		"other spellings":        {"1.5D+00,−2\n+3.,.425E1\n", rows},
		"ARFF":                   {"% c\n@relation r\n@attribute a real\n@ATTRIBUTE 'b c' {3,4}\n@data\n1.5,-2\n3,4.25\n", "a|b c " + rows},
	} {
		table, err := parseString(c.text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := summary(table); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRefusesWithTheCause(t *testing.T) {
	long := strings.Repeat("1.5,2.5,\n", 30_000)
	for _, c := range []struct{ text, want string }{
		{"Dear reader,\nthis is no table.\n", "no table of numbers"},
		{"a,b\n", "no table of numbers"},
		{"a,b\n1,2\n3,oops\n5,6\n", `line 3 (row 1 of the data), column 1 ("b") holds "oops"`},
		{"a,b\n1.5,oops\n3,4\n5,6\n", `line 2 (row 0 of the data), column 1 ("b") holds "oops"`},
		{"a,b,c\noops,1,2\n3,4,5\n5,6,7\n", `line 2 (row 0 of the data), column 0 ("a") holds "oops"`},
		{"1.5,oops,2\n3,4,5\n5,6,7\n", `line 1 (row 0 of the data), column 1 holds "oops"`},
		{"1,2\r\n\r\n-Inf,4\r\n", "line 3 (row 1 of the data), column 0 is infinite"},
		{"1,2\n1e999,4\n5,6\n", "line 2"},
		{long + "1,x,\n", "line 30001 (row 30000 of the data), column 1"},
		{long + "1,2,3\n" + long + "1,2,x\n", `line 60002 (row 60001 of the data), column 2 holds "x"`},
		{"1,2\n3,4\n5,6,7\n8,9\n", "line 3 has more cells"},
		{"1 2 3\n4 5\n6 7 8\n", "line 2 has 2 cells"},
		{"a,b\n1,5,2,25\n3,75,4,5\n", "decimal commas as well as separators"},
		{"1,05\n-0,25\n", "decimal commas as well as separators"},
		{"1,234\t987\n456\t1,000\n", "decimals or thousands"},
		{"1.234;987\n456;1.000\n", "decimals or thousands"},
		{"a,b\n1,2\n3,4\na,b\n5,6\n", `line 4 (row 2 of the data), column 0 ("a") repeats the header`},
		{"0,12;-0.25;0,13\n-0,75;1.3;-0,31\n", `column 1 has numbers such as "-0.25"`},
		{"day,a,b\nMon,1,2\nTue,3,4\nTotal,4,6\n", `labelled "Total"`},
		{strings.Repeat("n,", 5000) + "\n" + strings.Repeat("1,2\n", 5000), "far shorter"},
	} {
		table, err := parseString(c.text)
		var refusal *notice.Refusal
		if err == nil {
			t.Errorf("%.40q was read as %.80s", c.text, summary(table))
		} else if !errors.As(err, &refusal) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %q, want %q", c.text, err, c.want)
		}
	}
}

func TestStatedRate(t *testing.T) {
	for title, want := range map[string]float64{
		"%Sample Rate = 250 Hz": 250, "# fs=128.5": 128.5, "Sampling frequency (kHz): 44,1": 44100,
		"sample_rate: 44,100 Hz": 44100, "Sampling rate,512": 512, "# offs=3": 0, "# Heart rate 60": 0,
		"take.acq\r\n0.5 msec/sample": 2000,
	} {
		table, err := parseString(title + "\n1,2,4\n3,4,9\n")
		if err != nil || table.SampleRate != want {
			t.Errorf("%q: got %+v, %v; want %g Hz", title, table, err, want)
		}
	}
}

func TestLaterRowsDecideWhatTheFirstLeaveOpen(t *testing.T) {
	table, err := parseString("a;b;late;note\n" + strings.Repeat("0;0;;\n", 40_000) + "0,5;1;2,5;done\n" + strings.Repeat("0;0;;\n", 999))
	if err != nil {
		t.Fatal(err)
	}
	if got := table.Values[40_000*3:][:3]; !slices.Equal(got, []float64{0.5, 1, 2.5}) || table.Text[0].Cells[40_000] != "done" {
		t.Errorf("got %v", got)
	}
}

func TestLineBreaksInQuotesSurviveTheCutIntoBlocks(t *testing.T) {
	const rows, note = 8000, "one\n\"two\"\n3,4,5\nsix\nseven"
	table, err := parseString(strings.Repeat("1.5,2.5,\""+strings.ReplaceAll(note, `"`, `""`)+"\"\n", rows))
	if err != nil {
		t.Fatal(err)
	}
	if len(table.Values) != 2*rows || slices.ContainsFunc(table.Text[0].Cells, func(cell string) bool { return cell != note }) {
		t.Errorf("got %d values", len(table.Values))
	}
}

func TestEveryStyleGivesTheSameTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(name string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, name) }
		separator, mark := pick("separator", ",", ";", "\t", " ", "|", ", ", "   "), pick("mark", ".", ",")
		quote, end := pick("quote", "", `"`), pick("trailing", "", separator)+pick("end", "\n", "\r\n", "\r", "\n\n")
		if separator[0] == ',' && mark == "," {
			quote = `"`
		}
		rows, columns := rapid.SampledFrom([]int{20, 300, 6000}).Draw(t, "rows"), rapid.IntRange(2, 6).Draw(t, "columns")
		verb, digits := pick("verb", "e", "f", "g")[0], rapid.SampledFrom([]int{2, 4, 7, 18}).Draw(t, "digits")
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))

		var text strings.Builder
		text.WriteString(pick("title", "", "Die erste Messung vom Abend des 3. März\n\n", "# gain = 24\n% v1.2\n"))
		var names []string
		if rapid.Bool().Draw(t, "header") {
			names = []string{"Fp1", "Fp2", "C3", "C4", "O1", "O2"}[:columns]
			text.WriteString(quote + strings.Join(names, quote+separator+quote) + quote + end)
		}
		var want []float64
		for range rows {
			cells := make([]string, columns)
			for i := range cells {
				cell := strconv.FormatFloat(30*r.NormFloat64(), verb, digits, 64)
				v, _ := strconv.ParseFloat(cell, 64)
				want, cells[i] = append(want, v), quote+strings.Replace(cell, ".", mark, 1)+quote
			}
			text.WriteString(strings.Join(cells, separator) + end)
		}
		table, err := parseString(text.String())
		if err != nil {
			t.Fatal(err)
		}
		if table.Columns != columns || !slices.Equal(table.Values, want) || !slices.Equal(table.Names, names) {
			t.Fatalf("%.200q was read as %.200s", text.String(), summary(table))
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,2\n3,4\n", "t\r\n\r\n\"a\";b\r\n1,5;\"2\n\";x\r\n", "# a b\n 1 2\n 3 4 \n", "@attribute a {1}\n@data\n1\n", ",0,1\n0,1,\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		table, err := Parse(slices.Clip(text), func(int) error { return nil })
		if err != nil {
			return
		}
		rows := len(table.Values) / table.Columns
		if len(table.Values) != rows*table.Columns || table.Names != nil && len(table.Names) != table.Columns ||
			slices.ContainsFunc(table.Text, func(c Text) bool { return len(c.Cells) != rows }) {
			t.Fatalf("the parts of %s do not fit together", summary(table))
		}
	})
}
