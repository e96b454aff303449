package sim

// Remark gives the accesses that follow a mark of the observer's choice, until
// the next wait or jump. It must not be called from within Consume.
func (c *Clock) Remark(mark Mark) { c.now.mark = mark }
