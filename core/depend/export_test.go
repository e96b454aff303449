package depend

// Starve makes the profiler sweep its states after the next batch, and leaves it
// no stamps to waste. Only very long runs would otherwise get there.
func (d *Profiler) Starve() { d.sweepAt, d.budget = 0, 0 }
