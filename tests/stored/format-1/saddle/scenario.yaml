# Every setting of this run, defaults included.
model: sir-network
rule:
  name: chopfield
  dt: 0.5
  sigma2: 2
network:
  weights:
    - [0, 2]
    - [2, 0]
  transpose: false
  a: 1
  bias: 0
start:
  state: [1e-12, 1e-12]
seed: 1
schedule:
  name: sync
links:
  delay: 0
  loss: 0
  per: link
  in_order: false
  send: every-slot
slots: 40
stop: settled
trials: 1
record:
  trials: 1
