package depend

// Starve makes the profiler reconsider its habits and sweep its states after the next batch, and leaves it
// no stamps to waste. Only very long runs would otherwise get there.
func (d *Profiler) Starve() { d.sweepAt, d.budget, d.surprises, d.patience = 0, d.stamp, 1<<62, 0 }
