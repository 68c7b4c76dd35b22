package match

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestAssignIsAsCheapAsBruteForce(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 2))
		items, slots := 1+r.IntN(5), 1+r.IntN(5)
		prices := map[[2]int]Cost{}
		for range items * slots {
			prices[[2]int{r.IntN(items), r.IntN(slots)}] = PairCost(r.IntN(2) == 0, time.Duration(r.IntN(4))*time.Second)
		}
		var cheapest func(item, used int) Cost
		cheapest = func(item, used int) Cost {
			if item == items {
				return Cost{}
			}
			best := cheapest(item+1, used).Plus(Cost{Unpaired: 1})
			for s := range slots {
				if p, ok := prices[[2]int{item, s}]; ok && used&(1<<s) == 0 {
					if c := cheapest(item+1, used|1<<s).Plus(p); c.Less(best) {
						best = c
					}
				}
			}
			return best
		}
		var total Cost
		used := 0
		for item, s := range Assign(items, slots, func(int) (int, int) { return 0, slots },
			func(i, s int) (Cost, bool) { p, ok := prices[[2]int{i, s}]; return p, ok }) {
			p, ok := prices[[2]int{item, s}]
			switch {
			case s < 0:
				p = Cost{Unpaired: 1}
			case !ok || used&(1<<s) != 0:
				t.Fatalf("seed %d: item %d may not take slot %d", seed, item, s)
			default:
				used |= 1 << s
			}
			total = total.Plus(p)
		}
		if want := cheapest(0, 0); total != want {
			t.Fatalf("seed %d: cost %+v, want %+v", seed, total, want)
		}
	}
}
