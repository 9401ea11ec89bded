# Random patterns for each trial, stored by projection.
model: sir-network
network:
  hebb: {random: 5, neurons: 12, storage: projection}
start: {probes: {distance: 2}}
links: {loss: 0.1}
slots: 100
