package service

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/storage"
)

type metrics struct {
	submitted, finished, stopReasons *prometheus.CounterVec
	recovered, storageErrors         prometheus.Counter
	busy                             *prometheus.GaugeVec
	queueWait, uploadBytes           prometheus.Observer
	fitSeconds, epochs, smi, smiGain *prometheus.HistogramVec
}

func newMetrics(registry prometheus.Registerer, workers int, memory *budget) *metrics {
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	seconds := []float64{.005, .025, .1, .25, 1, 2.5, 10, 30, 120, 600, 3600}
	m := &metrics{
		submitted:     counter("unmix_jobs_submitted_total", "Jobs accepted.", "algorithm"),
		finished:      counter("unmix_jobs_finished_total", "Jobs that ended, by outcome.", "algorithm", "status"),
		stopReasons:   counter("unmix_job_stop_reasons_total", "Why successful fits stopped.", "algorithm", "reason"),
		recovered:     counter("unmix_jobs_recovered_total", "Jobs queued again after their worker was lost.").WithLabelValues(),
		storageErrors: counter("unmix_storage_errors_total", "Failed operations on the database or the blobs.").WithLabelValues(),
		busy:          gauge("unmix_workers_busy", "Workers that hold a job.", "queue"),
		queueWait:     histogram("unmix_queue_wait_seconds", "Time from a job's creation to its start.", seconds).WithLabelValues(),
		uploadBytes:   histogram("unmix_upload_bytes", "Size of accepted uploads.", prometheus.ExponentialBuckets(1<<14, 4, 10)).WithLabelValues(),
		fitSeconds:    histogram("unmix_fit_duration_seconds", "Time from a successful job's start to its end.", seconds, "algorithm"),
		epochs:        histogram("unmix_fit_epochs", "Epochs of successful fits.", []float64{2, 5, 10, 20, 50, 100, 200, 500, 1e3, 5e3, 1e5}, "algorithm"),
		smi: histogram("unmix_fit_smi_nats", "Shifted mutual information of the model. Lower is better.",
			[]float64{-100, -30, -10, -3, -1, -.3, 0, .3, 1, 3, 10, 30, 100, 300}, "algorithm"),
		smiGain: histogram("unmix_fit_smi_gain_nats", "Fall of SMI from the first epoch to the model.",
			[]float64{0, .01, .03, .1, .3, 1, 3, 10, 30, 100}, "algorithm"),
	}

	slots := gauge("unmix_workers", "Jobs that this process can run at once.", "queue")
	for _, queue := range []storage.Queue{smallJobs, largeJobs} {
		slots.WithLabelValues(string(queue)).Set(float64(workers))
		m.busy.WithLabelValues(string(queue))
	}
	gauge("unmix_memory_budget_bytes", "Memory that jobs and uploads may reserve.").WithLabelValues().Set(float64(memory.total))
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "unmix_memory_reserved_bytes", Help: "Memory that jobs and uploads hold."},
		func() float64 { return float64(memory.reserved()) })

	// A series that first appears at 1 has no rate, so each starts at 0.
	for _, algorithm := range separation.Algorithms() {
		m.submitted.WithLabelValues(algorithm.Name)
		for _, status := range []storage.Status{storage.Succeeded, storage.Failed, storage.Canceled} {
			m.finished.WithLabelValues(algorithm.Name, string(status))
		}
		for _, reason := range []string{separation.StopPlateau, separation.StopTolerance, separation.StopMaxEpochs, separation.StopTimeLimit} {
			m.stopReasons.WithLabelValues(algorithm.Name, reason)
		}
		for _, h := range []*prometheus.HistogramVec{m.fitSeconds, m.epochs, m.smi, m.smiGain} {
			h.WithLabelValues(algorithm.Name)
		}
	}
	return m
}

func (m *metrics) observeFit(algorithm string, r *separation.Result, took time.Duration) {
	m.stopReasons.WithLabelValues(algorithm, r.StopReason).Inc()
	m.fitSeconds.WithLabelValues(algorithm).Observe(took.Seconds())
	m.epochs.WithLabelValues(algorithm).Observe(float64(r.Epochs))
	m.smi.WithLabelValues(algorithm).Observe(finite(r.SMI))
	m.smiGain.WithLabelValues(algorithm).Observe(finite(r.FirstSMI - r.SMI))
}

// countFailures wraps a storage.Config's Around, which may be nil.
func (m *metrics) countFailures(around func(string, func() error) error) func(string, func() error) error {
	return func(operation string, run func() error) (err error) {
		if around == nil {
			err = run()
		} else {
			err = around(operation, run)
		}
		if transient(err) || errors.Is(err, storage.ErrDamaged) {
			m.storageErrors.Inc()
		}
		return err
	}
}

// A backlogCollector asks the database at each scrape, so that every process reports the whole queue.
type backlogCollector struct {
	store         *storage.Store
	depth, oldest *prometheus.Desc
}

func newBacklogCollector(store *storage.Store) backlogCollector {
	return backlogCollector{
		store,
		prometheus.NewDesc("unmix_queue_depth", "Queued jobs, of all processes.", nil, nil),
		prometheus.NewDesc("unmix_queue_oldest_seconds", "Age of the oldest queued job.", nil, nil),
	}
}

func (c backlogCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.depth
	out <- c.oldest
}

// Collect reports nothing while the database is away: a zero would scale the workers down.
func (c backlogCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	backlog, err := c.store.Backlog(ctx)
	if err != nil {
		return
	}
	var age time.Duration
	if backlog.Jobs > 0 {
		age = max(0, time.Since(backlog.Oldest))
	}
	out <- prometheus.MustNewConstMetric(c.depth, prometheus.GaugeValue, float64(backlog.Jobs))
	out <- prometheus.MustNewConstMetric(c.oldest, prometheus.GaugeValue, age.Seconds())
}
