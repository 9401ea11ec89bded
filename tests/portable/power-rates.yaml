# Prices on several carriers that fade, late and lost, with fair weights.
model: power-control
rule: pricing
network:
  layout: {cells: 3, users: 7, served_by: cell}
  direction: downlink
  fading: {correlation: 0.6}
  carriers: 3
  fair_slots: 10
links: {delay: {uniform: [0, 2]}, loss: 0.1}
slots: 60
