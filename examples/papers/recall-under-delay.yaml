# What Uykan's paper leaves out: recall in its second example when messages are late or lost. Use 'sirnet sweep'.
model: sir-network
network:
  hebb:
    prototypes:
      - "++++++++--------"
      - "++++----++++----"
      - "++--++--++--++--"
      - "+-+-+-+-+-+-+-+-"
start:
  probes: {distance: 3}       # 2,240 probes, each nearer to its own prototype than to any other
slots: 200
sweep:
  rule: [sigmoid, onebit, hopfield]
  links.loss: [0, 0.5, 0.9]
  links.delay: [0, 2, 8]
