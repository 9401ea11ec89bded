# Four mobiles find the least power that meets their SIR targets.
# The gains are the teaching example after M. Chiang, Networked Life.
model: power-control
rule: fm                      # 'sirnet rules' lists the others
network:
  gains:                      # a row for each receiver; or name a file, as in gains: gains.csv
    - [1.0, 0.1, 0.2, 0.3]
    - [0.2, 1.0, 0.1, 0.1]
    - [0.2, 0.1, 1.0, 0.1]
    - [0.1, 0.1, 0.1, 1.0]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
start: {power_mw: 1}
schedule: sync                # or round-robin, shuffle, {name: random, probability: 0.5}
links:
  delay: 0                    # slots; try 4, or {uniform: [0, 8]}
  loss: 0
