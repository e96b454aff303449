//go:build !linux

package shadow

func (m *Memory) useHugePages() {}
