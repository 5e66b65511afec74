// Command papers repeats the experiments of the Anica and MINE papers. It draws their plots and prints
// their figures as Markdown tables.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/mixtures"
	"github.com/unmix-dev/unmix/separation/parallel"
)

func main() {
	quick := flag.Bool("quick", false, "one repeat at fewer points, which takes under a minute")
	out := flag.String("out", "bench/results", "the folder for the plots")
	flag.Parse()
	check(os.MkdirAll(*out, 0o755))

	sweeps := []sweep{
		{"Samples", []float64{2048, 4096, 8192, 16384, 32768, 65536}, true, func(samples float64) setting { return setting{9, int(samples), noNoise} }},
		{"Sources", []float64{2, 3, 4, 5, 6, 7, 8, 9}, false, func(n float64) setting { return setting{int(n), 16384, noNoise} }},
		{"SNR, dB", []float64{0, 5, 10, 15, 20}, false, func(snr float64) setting { return setting{9, 16384, snr} }},
	}
	repeats := 10
	if *quick {
		repeats = 1
		sweeps[0].points, sweeps[1].points, sweeps[2].points = []float64{2048, 8192}, []float64{2, 6}, []float64{0, 20}
	}
	save(filepath.Join(*out, "papers-error.png"), errorPlots(sweeps, repeats))
	save(filepath.Join(*out, "papers-smi.png"), smiPlots())
	save(filepath.Join(*out, "papers-mine.png"), minePlots(repeats))
}

// A contender is a method with its settings.
type contender struct {
	name   string
	params separation.Params
}

var (
	anicaPaper = contender{"Anica, paper", separation.Params{"algorithm": "anica", "preset": "paper", "patience": 0}}
	minePaper  = contender{"MINE, paper", separation.Params{"algorithm": "mine", "preset": "paper", "patience": 0}}
	anica      = contender{"Anica, default", separation.Params{"algorithm": "anica"}}
	mine       = contender{"MINE, default", separation.Params{"algorithm": "mine"}}
	fastICA    = contender{"FastICA", separation.Params{"algorithm": "fastica"}}
	jade       = contender{"JADE", separation.Params{"algorithm": "jade"}}
	auto       = contender{"auto", separation.Params{"algorithm": "auto"}}
)

var cores = parallel.NewCores(0)

func (c contender) fit(m mixtures.Mixture, seed int, progress func(separation.Progress)) *separation.Result {
	plan, err := separation.Prepare(m.Recording(), c.params)
	check(err)
	plan.Params["seed"] = seed
	result, err := plan.Fit(context.Background(), m.Recording(), separation.Run{Cores: cores, Progress: progress})
	check(err)
	return result
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
