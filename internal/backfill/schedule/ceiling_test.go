package schedule

import "testing"

func TestPageSizeFindsACeilingAndLeavesItWhenItLifts(t *testing.T) {
	const largest = 74
	for ceiling := 1; ceiling < largest; ceiling++ {
		c, size, failed, read := Ceiling{}, largest, 0, 0
		for range 500 {
			if size > ceiling {
				size, failed = c.Shrink(size), failed+1
			} else {
				size, read = c.Grow(size, size, largest), read+size
			}
		}
		if failed > 12 || read < 500*ceiling*6/10 {
			t.Errorf("under a ceiling of %d, %d of 500 requests failed and %d targets were read", ceiling, failed, read)
		}
		for range 280 {
			size = c.Grow(size, size, largest)
		}
		if size != largest {
			t.Errorf("long after a ceiling of %d has lifted, the size is %d", ceiling, size)
		}
	}
}

func TestOneOutageIsNoCeiling(t *testing.T) {
	var c Ceiling
	size := c.Shrink(c.Shrink(c.Shrink(74)))
	for range 9 {
		size = c.Grow(size, size, 74)
	}
	if size != 74 {
		t.Errorf("nine pages later the size is %d", size)
	}
}
