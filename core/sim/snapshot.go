package sim

// Now is the parallel time that the events so far have reached.
func (c *Clock) Now() Tick { return c.now.time }
