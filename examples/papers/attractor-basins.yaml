# The two-neuron example of Garcia, Talavan and Yanez: which starts reach the optimum, and where the saddle lies.
# Minimise 2 v0^2 - v1^2 with v0 + v1 = 1. The optimum's basin takes 1 - (1 - 3/phi)^2/2 of the square: 0.755 here.
model: gqkp
rule: {name: clip, eta: 0.5}
network:
  p: [[4, 0], [0, -2]]
  constraints: [{row: [1, 1], equals: 1}]
penalty:
  phi: 10                     # the free parameter; the basin grows as it falls
  multiplier: -0.5
start: {grid: 100}
sweep:                        # 'sirnet run' maps the basins; 'sirnet sweep' measures their share against phi
  penalty.phi: [2, 3, 4, 6, 10, 20, 100]
  criterion: optimal
