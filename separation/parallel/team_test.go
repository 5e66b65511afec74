package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEveryTaskRunsOnceOnAThreadOfItsOwn(t *testing.T) {
	check := func(threads int, loop func(int, func(task, thread int))) {
		for tasks := range 300 {
			runs, busy := make([]int, tasks), make([]atomic.Bool, threads)
			loop(tasks, func(task, thread int) {
				if busy[thread].Swap(true) {
					t.Error("two tasks share a thread")
				}
				runs[task]++
				busy[thread].Store(false)
			})
			if slices.ContainsFunc(runs, func(n int) bool { return n != 1 }) {
				t.Fatalf("runs by task: %v", runs)
			}
		}
	}
	check(Threads(), For)
	if err := NewCores(4).Run(t.Context(), func(team *Team) { check(team.Threads(), team.For) }); err != nil {
		t.Error(err)
	}
}

func TestALoneJobHasEveryCoreAndBusyJobsShare(t *testing.T) {
	cores := NewCores(2)
	err := cores.Run(t.Context(), func(lone *Team) {
		meeting := make(chan bool)
		lone.For(2, func(task, _ int) { // ends only if both tasks run at once
			if task == 0 {
				meeting <- true
			} else {
				<-meeting
			}
		})
		err := cores.Run(t.Context(), func(second *Team) {
			second.For(1000, func(_, thread int) {
				if thread != 0 {
					t.Error("a job took a second core while another had none")
				}
			})
		})
		if err != nil {
			t.Error(err)
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func TestCancelingUnwindsTheJob(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	err := NewCores(1).Run(ctx, func(team *Team) {
		team.For(100, func(int, int) { ran++; cancel() })
		t.Error("the job went on with half a result")
	})
	if !errors.Is(err, context.Canceled) || ran != 1 {
		t.Errorf("%d tasks ran, and the error is %v", ran, err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	t.Error(NewCores(3).Run(t.Context(), func(team *Team) { team.For(50, func(int, int) { panic("broken") }) }))
}
