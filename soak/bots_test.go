package soak

import "labeltrail/internal/fake/forge"

// botLoopRounds is how long the bots keep it up each time.
const botLoopRounds = 5

// botLoop is two bots that undo each other's label on one pull request, whose history
// grows with every loop.
type botLoop struct {
	ends           int // the first round after it
	target         *forge.Target
	label          *forge.Label
	adder, remover *forge.Account
}

func (h *host) startBotLoop() { h.loop.ends = h.round + 1 + botLoopRounds }

// stepBotLoop makes four actions at one instant.
func (h *host) stepBotLoop() {
	w, l := h.world, &h.loop
	if l.target == nil {
		l.adder, l.remover = w.NewAccount("labeler", forge.Bot), w.NewAccount("tidier", forge.Bot)
		repo := w.NewRepoWith(w.NewAccount(h.name+"-bots", forge.Org), "loop", h.options.Repo)
		l.label, l.target = w.NewLabel(repo, "needs review", l.adder), w.Open(repo, forge.PR, l.adder, "Never settled")
	}
	for range 2 {
		w.AddLabel(l.target, l.label, l.adder)
		w.RemoveLabel(l.target, l.label, l.remover)
	}
}
