package match

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/timeline"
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
		for item, s := range Assign(make([]Point, items), NewIndex(make([]Point, slots), 0, All),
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

// crowdOf returns n random points within 100 s, in time order.
func crowdOf(r *rand.Rand, n int) []Point {
	points := make([]Point, n)
	for i := range points {
		points[i] = Point{time.Unix(r.Int64N(100), 0), []timeline.Action{timeline.Labeled, timeline.Unlabeled}[r.IntN(2)], r.Int64N(5)}
	}
	slices.SortFunc(points, func(a, b Point) int { return a.At.Compare(b.At) })
	return points
}

func TestAssignLeavesNoPairUnmadeInACrowd(t *testing.T) {
	const window = 30 * time.Second
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 6))
		items, slots := crowdOf(r, 200+r.IntN(400)), crowdOf(r, 200+r.IntN(400))
		usable := func(j int) bool { return j%7 != 0 }
		allowed := func(i, j int) bool { return slots[j].ActorID == 0 || slots[j].ActorID == items[i].ActorID }
		fits := func(i, j int) bool {
			return usable(j) && allowed(i, j) && items[i].Action == slots[j].Action && Gap(items[i].At, slots[j].At) <= window
		}
		taken := Assign(items, NewIndex(slots, window, usable),
			func(i, j int) (Cost, bool) { return PairCost(true, Gap(items[i].At, slots[j].At)), allowed(i, j) })
		owned := make([]bool, len(slots))
		for i, j := range taken {
			if j >= 0 {
				if owned[j] || !fits(i, j) {
					t.Fatalf("seed %d: item %d may not take slot %d", seed, i, j)
				}
				owned[j] = true
			}
		}
		for i := range items {
			for j := range slots {
				if taken[i] < 0 && !owned[j] && fits(i, j) {
					t.Fatalf("seed %d: item %d and slot %d are both left", seed, i, j)
				}
			}
		}
	}
}

func TestAssignWorksInProportionToACrowd(t *testing.T) {
	pricings := func(n int) (count int) {
		r := rand.New(rand.NewPCG(1, 7))
		items, slots := crowdOf(r, 2*n), crowdOf(r, n)
		Assign(items, NewIndex(slots, 2*time.Minute, All), func(i, j int) (Cost, bool) {
			count++
			return PairCost(items[i].ActorID == slots[j].ActorID, Gap(items[i].At, slots[j].At)), true
		})
		return count
	}
	if small, large := pricings(500), pricings(2000); large > 5*small {
		t.Errorf("four times the points took %d pricings, against %d", large, small)
	}
}
