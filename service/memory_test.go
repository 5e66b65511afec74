package service

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// ask grows a reservation in the background, and returns once that has been granted or waits.
func ask(ctx context.Context, r *reservation, bytes int64) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- r.grow(ctx, bytes) }()
	synctest.Wait()
	return answer
}

func TestLargeReservationsKeepTheirOrderAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(6400)
		holder := &reservation{budget: b}
		ask(t.Context(), holder, 3000)
		ctx, giveUp := context.WithCancel(t.Context())
		head := ask(ctx, &reservation{budget: b}, 5000)
		behind := ask(t.Context(), &reservation{budget: b}, 1000)
		small := ask(t.Context(), &reservation{budget: b}, 100)
		if len(head) != 0 || len(behind) != 0 || len(small) != 1 {
			t.Fatalf("answered: head %d, behind it %d, small %d", len(head), len(behind), len(small))
		}
		if err := <-ask(t.Context(), holder, 500); err != nil {
			t.Errorf("a holder could not pass the line that waits for it: %v", err)
		}
		giveUp()
		if errHead, errBehind := <-head, <-behind; !errors.Is(errHead, context.Canceled) || errBehind != nil || b.reserved() != 4600 {
			t.Errorf("head %v, behind it %v, reserved %d", errHead, errBehind, b.reserved())
		}
	})
}

// synctest fails this test if the reservations ever wait for each other.
func TestReservationsNeverDeadlockOrOverdraw(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(6400)
		var all sync.WaitGroup
		for seed := range uint64(200) {
			all.Go(func() {
				random, r := rand.New(rand.NewPCG(seed, 0)), reservation{budget: b}
				defer r.release()
				for range 3 {
					time.Sleep(time.Duration(random.IntN(100)))
					if err := r.grow(t.Context(), 1<<random.IntN(11)); err != nil && (!errors.Is(err, ErrBusy) || r.bytes == 0) {
						t.Errorf("holding %d: %v", r.bytes, err)
					}
					if b.reserved() > b.total {
						t.Errorf("%d reserved", b.reserved())
					}
				}
			})
		}
		all.Wait()
		if b.reserved() != 0 {
			t.Errorf("%d were not given back", b.reserved())
		}
	})
}
