# Random patterns for each trial, kept as bits.
model: sir-network
network:
  hebb: {random: 9, neurons: 37}
links: {delay: 1}
slots: 60
