# Storkey's weights.
model: sir-network
network:
  hebb: {prototypes: ["++--+-+", "+-+-+++", "+++--+-"], storage: storkey}
slots: 100
