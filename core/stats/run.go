package stats

// AddRun counts one value so many times.
func (h *Histogram) AddRun(value, count uint64) {
	if count > 0 {
		h.Add(value)
		h.run += count - 1
	}
}

// AddScattered is Add for a value that is unlikely to repeat the last.
func (h *Histogram) AddScattered(value uint64) {
	if index := bucketOf(value); index < len(h.buckets) {
		b := &h.buckets[index]
		b.count, b.sum, h.min, h.max = b.count+1, b.sum+float64(int64(value)), min(h.min, value), max(h.max, value)
	} else {
		h.Add(value)
	}
}
