# Example 1 of Uykan's SIR-balancing networks: 8 neurons store 3 patterns, and every probe up to 3 flips is tried.
# 'sirnet sweep' compares the paper's three rules; 'sirnet run' takes the rule below.
model: sir-network
rule: sigmoid                 # the defaults are the paper's: sigma1 10, sigma2 2, alpha 0.1
network:
  hebb:
    prototypes: ["++++----", "++--++--", "+-+-+-+-"]
start:
  probes: {distance: [1, 2, 3]}
schedule: round-robin         # one neuron at a time, like the paper's Hopfield baseline; try sync
sweep:
  rule: [sigmoid, onebit, hopfield]
  start.probes.distance: [1, 2, 3]
