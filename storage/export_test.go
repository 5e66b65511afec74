package storage

import (
	"fmt"
	"time"
)

func (s *Store) NeverPoll() { s.poll = time.Hour }

// LimitPages makes SQLite find its disk full past this many pages, or those that it has.
func (s *Store) LimitPages(n int) error {
	_, err := s.writer.Exec(fmt.Sprintf("PRAGMA max_page_count = %d", n))
	return err
}
