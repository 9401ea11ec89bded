# Your own rule in one line: each mobile corrects a share beta of its SIR error in dB.
model: power-control
rule:
  formula: p * r^beta         # the next power; r is the target over the reported SIR
  beta: 0.7                   # any name of your own is a parameter: try --vary rule.beta=0.1:1:0.1
network:
  gains:
    - [1.0, 0.1, 0.2, 0.3]
    - [0.2, 1.0, 0.1, 0.1]
    - [0.2, 0.1, 1.0, 0.1]
    - [0.1, 0.1, 0.1, 1.0]
  noise_mw: 0.1
  target_sir: [2, 2.5, 1.5, 2]
start: {power_mw: 1}
