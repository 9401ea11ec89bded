# Neurons choose three of eight items, within a weight limit, for the most profit alone and in pairs.
model: gqkp
network:                      # minimise x'Px/2 + q'x, so profits are negative; or file: problem.txt
  q: [-6, -5, -8, -3, -7, -4, -9, -2]
  p:
    - [ 0, -4,  0, -2,  0, -3,  0,  0]
    - [-4,  0, -6,  0, -1,  0,  0, -5]
    - [ 0, -6,  0, -2,  0,  0, -3,  0]
    - [-2,  0, -2,  0, -5,  0,  0, -1]
    - [ 0, -1,  0, -5,  0, -6, -2,  0]
    - [-3,  0,  0,  0, -6,  0,  0, -4]
    - [ 0,  0, -3,  0, -2,  0,  0, -7]
    - [ 0, -5,  0, -1,  0, -4, -7,  0]
  constraints:
    - {row: [2, 3, 4, 5, 6, 3, 8, 1], at_most: 12}
    - {row: 1, equals: 3}
start: {noise: 0.2}           # restarts differ only by their starts
trials: 16
