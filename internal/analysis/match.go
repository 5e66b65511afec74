package analysis

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/separation/screen"
	"github.com/unmix-dev/unmix/separation/signal"
)

// Match finds the model's channels in new data: by name where both have names, and otherwise by
// place. fitted is the selection that the model was fitted to, or nil if that is not known.
// Of a job's parameters it takes sample_rate, and channels, which says which columns to take.
func Match(model *separation.Model, file *format.File, fitted *screen.Selection, params separation.Params) (Separated, error) {
	given, err := parseForNewData(params)
	if err != nil {
		return Separated{}, err
	}
	if file, err = upright(file, len(model.ChannelNames)); err != nil {
		return Separated{}, err
	}
	selection, err := screen.SelectChannels(file.Recording, screen.Options{SampleRate: given.Float("sample_rate")})
	if err != nil {
		return Separated{}, err
	}
	var columns []int
	if channels := given.List("channels"); channels != nil {
		columns, err = chosenColumns(model, screen.Names(file.Recording), channels)
	} else {
		columns, err = columnsFor(model, file, selection, fitted)
	}
	if err != nil {
		return Separated{}, err
	}
	if len(columns) != len(model.ChannelNames) {
		return Separated{}, notice.Unusable.Errorf("the model needs %d channels and this data has %d; send the channels that were fitted, as the columns of a table, or set channels or layout",
			len(model.ChannelNames), len(columns))
	}
	if selection, err = selection.Using(file.Recording, columns); err != nil {
		return Separated{}, err
	}
	if model.Maps != nil {
		selection.Highpass = 0 // maps apply to what the sensors gave
	}
	if fitted != nil && selection.SampleRate == 0 {
		selection.SampleRate = fitted.SampleRate
	}
	if rate := selection.SampleRate; model.SampleRate > 0 && rate > 0 && math.Abs(rate/model.SampleRate-1) > 1e-3 {
		return Separated{}, notice.Unusable.Errorf("the model holds only at %g Hz and this data is at %g Hz; resample it, or fit it by itself", model.SampleRate, rate)
	}
	return Separated{Data{file, selection}, model}, nil
}

func parseForNewData(params separation.Params) (given separation.Params, err error) {
	given = separation.Params{}
	for _, p := range separation.CommonParams() {
		if value := params[p.Name]; value != nil && (p.Name == "channels" || p.Name == "sample_rate") {
			if given[p.Name], err = p.Parse(value); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if params[name] != nil && given[name] == nil {
			return nil, notice.Unusable.Errorf(
				"%.40q cannot stand beside new data, which takes layout, channels and sample_rate; remove it, or give it in the query or as a flag", name)
		}
	}
	return given, nil
}

// upright undoes a guessed transposition of a few new rows, which are wider than they are long.
func upright(file *format.File, channels int) (*format.File, error) {
	rows, columns := file.Dims()
	if file.Description.Transposed && columns < channels && rows >= channels {
		return file.WithLayout(format.SamplesByChannels, format.Limits{})
	}
	return file, nil
}

// byName returns the place of each of the model's channels among names, and those that have none.
func byName(model *separation.Model, names []string) (columns []int, missing []string) {
	for _, name := range model.ChannelNames {
		column := slices.Index(names, name)
		if column < 0 { // FP1 for Fp1, or '-x for -x as CSV output spells it, unless the model has both
			column = slices.IndexFunc(names, func(other string) bool {
				return strings.EqualFold(strings.TrimPrefix(other, "'"), name) && !slices.Contains(model.ChannelNames, other)
			})
		}
		if column < 0 || slices.Contains(columns, column) {
			missing = append(missing, strconv.Quote(name))
		}
		columns = append(columns, column)
	}
	return columns, missing
}

func isNamed(model *separation.Model) bool {
	return slices.ContainsFunc(model.ChannelNames, func(name string) bool { return !screen.IsMadeUp(name) })
}

// chosenColumns takes the items in the order given, unless they are the model's own channels. A fit
// keeps the file's order, so the list that it was given may be in another.
func chosenColumns(model *separation.Model, names, items []string) ([]int, error) {
	chosen, err := screen.Find(items, names)
	if err != nil {
		return nil, err
	}
	own, missing := byName(model, names)
	reordered := missing == nil && !slices.Equal(chosen, own) && slices.Equal(slices.Sorted(slices.Values(chosen)), slices.Sorted(slices.Values(own)))
	switch {
	case reordered && isNamed(model):
		return own, nil
	case reordered && len(chosen) < len(names):
		return nil, notice.Unusable.Errorf("channels lists the columns that were fitted, %v, in another order; list them in that order, or if they have moved, move them back", own)
	}
	return chosen, nil
}

// leastRows is enough to judge a column by.
const leastRows = 100

func columnsFor(model *separation.Model, file *format.File, own screen.Selection, fitted *screen.Selection) ([]int, error) {
	names := screen.Names(file.Recording)
	columns, missing := byName(model, names)
	fileIsNamed := slices.ContainsFunc(file.Channels, func(c signal.Channel) bool { return c.Name != "" })
	if kind := file.Description.Format; (kind == "wav" || kind == "flac") && len(missing) == len(columns) {
		fileIsNamed = false // these are the names of mono files, and each take has its own
	}

	// Without names, an even clock is the one sure sign that the columns are not where they were.
	// A short piece of a slow wave can pass for an uneven one.
	evenClock := own.SampleRate != file.SampleRate
	fits := func(columns []int) bool {
		return !slices.ContainsFunc(own.SetAside, func(aside screen.SetAside) bool {
			return (aside.CountsRows() || aside.LabelsRows() && evenClock) && slices.Contains(columns, aside.Channel) && own.Samples >= leastRows
		})
	}
	every := make([]int, len(names))
	for i := range every {
		every[i] = i
	}
	switch {
	case fileIsNamed && missing == nil:
		return columns, nil
	case fileIsNamed && isNamed(model):
		return nil, notice.Unusable.Errorf("the model needs channels that this data lacks: %s; rename its columns, or send it without a header to match them by place", strings.Join(missing, ", "))
	case len(every) == len(columns) && fits(every):
		return every, nil
	case fitted != nil && len(every) == len(fitted.Used)+len(fitted.SetAside) && fits(fitted.Used):
		return fitted.Used, nil
	case fitted == nil && missing == nil && slices.Max(columns) >= len(columns) && fits(columns):
		// The made-up names of a saved model still tell which columns its fit left out.
		if len(own.Used) == len(columns) && !slices.Equal(own.Used, columns) {
			return nil, notice.Unusable.Errorf("the model was fitted to columns %v, and this data has its signals in %v; say which to take with channels", columns, own.Used)
		}
		return columns, nil
	}
	return own.Used, nil
}
