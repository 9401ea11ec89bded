model: linear
rule: {name: relax, step: 0.8}
network: {pagerank: {random: {nodes: 90, degree: 4}}}
schedule: {name: script, file: [[0, all], [1, 3], [1, 40], [2, all]], period: 3}
links:
  delay: {uniform: [0, 3]}
  script: [[1, all, 5, 6], [2, 7, all, -1], [4, all, all, 1]]
  script_period: 6
trials: 9
