package analysis

import (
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
// Channels, if any are given, say which columns to take.
func Match(model *separation.Model, file *format.File, fitted *screen.Selection, channels ...string) (Separated, error) {
	file, err := upright(file, len(model.ChannelNames))
	if err != nil {
		return Separated{}, err
	}
	selection, err := screen.SelectChannels(file.Recording, screen.Options{Channels: channels})
	if err != nil {
		return Separated{}, err
	}
	columns := selection.Used
	if len(channels) == 0 {
		if columns, err = columnsFor(model, file, selection, fitted); err != nil {
			return Separated{}, err
		}
	}
	if len(columns) != len(model.ChannelNames) {
		return Separated{}, notice.Unusable.Errorf("the model needs %d channels and this data has %d; send the same channels as were fitted, in the same order",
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

// upright undoes a guessed transposition of a few new rows, which are wider than they are long.
func upright(file *format.File, channels int) (*format.File, error) {
	rows, columns := file.Dims()
	if file.Description.Transposed && columns < channels && rows >= channels {
		return file.WithLayout(format.SamplesByChannels, format.Limits{})
	}
	return file, nil
}

// leastRows is enough to judge a column by.
const leastRows = 100

func columnsFor(model *separation.Model, file *format.File, own screen.Selection, fitted *screen.Selection) ([]int, error) {
	names := screen.Names(file.Recording)
	var columns []int
	var missing []string
	for _, name := range model.ChannelNames {
		column := slices.Index(names, name)
		if column < 0 { // FP1 for Fp1, unless the model has both
			column = slices.IndexFunc(names, func(other string) bool {
				return strings.EqualFold(other, name) && !slices.Contains(model.ChannelNames, other)
			})
		}
		if column < 0 || slices.Contains(columns, column) {
			missing = append(missing, strconv.Quote(name))
		}
		columns = append(columns, column)
	}
	fileIsNamed := slices.ContainsFunc(file.Channels, func(c signal.Channel) bool { return c.Name != "" })
	if kind := file.Description.Format; (kind == "wav" || kind == "flac") && len(missing) == len(columns) {
		fileIsNamed = false // these are the names of mono files, and each take has its own
	}
	modelIsNamed := slices.ContainsFunc(model.ChannelNames, func(name string) bool { return !screen.IsMadeUp(name) })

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
	case fileIsNamed && modelIsNamed:
		return nil, notice.Unusable.Errorf("the model needs channels that this data lacks: %s; rename its columns, or send it without a header to match them by place", strings.Join(missing, ", "))
	case len(every) == len(columns) && fits(every):
		return every, nil
	case fitted != nil && len(every) == len(fitted.Used)+len(fitted.SetAside) && fits(fitted.Used):
		return fitted.Used, nil
	}
	return own.Used, nil
}
