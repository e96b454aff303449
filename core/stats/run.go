package stats

// AddRun counts one value so many times.
func (h *Histogram) AddRun(value, count uint64) {
	if count > 0 {
		h.Add(value)
		h.run += count - 1
	}
}
