# 1,024 neurons store four 32 by 32 pictures, and recall them with up to 45% of the pixels flipped.
model: sir-network
rule: hopfield                # or sigmoid, onebit
network:
  hebb:
    prototypes: [pictures/heart.pbm, pictures/ring.pbm, pictures/cross.pbm, pictures/house.pbm]   # or PNG, JPEG...
start:
  probes: {distance: [200, 350, 420, 460], count: 100}   # 100 drawn at each distance
