model: power-control
network:
  gains: [[1, .1, 0], [.2,-1, .1], [0, .1, ''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''''1]]
  noise_mw: 0.1
  target_sir_db: [2, 3, 1]
rule: {name: sigmoid, alpha: 0.5, decay: {slots: 9}}
schedule: {name: periodic, period: [1, 2, f3]}
links: {delay: 2, report_delay: {uniform: [0, 2]}, report_loss: 0.1}
