package when

import (
	"fmt"
	"math"
)

// Length writes a number of seconds in its two largest units, such as "3d 4h".
func Length(seconds float64) string {
	n := int64(math.Round(seconds))
	units := []struct {
		name string
		size int64
	}{{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}}
	for i, u := range units[:3] {
		if n < u.size {
			continue
		}
		if next := units[i+1]; n%u.size >= next.size && n/u.size < 100 {
			return fmt.Sprintf("%d%s %d%s", n/u.size, u.name, n%u.size/next.size, next.name)
		}
		return fmt.Sprintf("%d%s", n/u.size, u.name)
	}
	return fmt.Sprintf("%ds", n)
}
