# How many random patterns can 200 neurons hold, and does delay change that? Use 'sirnet sweep'.
# Each trial draws patterns of its own and starts on one. The report draws recall and overlap against the load, P/N.
model: sir-network
network:
  hebb:
    random: 20                # P patterns
    neurons: 200              # of N signs each; try storage: storkey or projection
start:
  probes: {distance: 0}       # or flip some signs first
slots: 600                    # delay slows the loss of a pattern, so in a shorter run it would seem to help
trials: 100
sweep:
  network.hebb.random: [4, 10, 16, 22, 28, 34, 42, 50]
  rule: [sigmoid, onebit, hopfield]
  links.delay: [0, 4]
