package signal

// A Recording is a Signal with what its file says about it. Only the Signal is required.
type Recording struct {
	Signal
	Channels   []Channel // one for each column, or nil
	SampleRate float64   // in hertz; 0 if unknown
	Drifts     bool      // of a kind that is high-pass filtered by default, as EDF and BDF are
}

// A Channel describes one column of a Recording.
type Channel struct {
	Name string `json:"name,omitempty"` // empty if the file gives none
	// Step is the spacing of the values that the file could hold, in the channel's units: the root
	// mean square where that varies. It is 0 for binary floating point.
	Step float64 `json:"step,omitempty"`
	// Aside is the reason, if the file itself shows one, why this is no signal to separate.
	Aside string `json:"aside,omitempty"`
}
