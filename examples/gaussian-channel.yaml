# The Gaussian interference channel of Sun and others, "Learning to Optimize": 100 rounds of WMMSE, run on the nodes.
# The mean sum rate is 2.835 bit/s/Hz. Try --set network.links=30 for 4.163, or --set links.delay=2.
model: power-control
network:
  random: gaussian
  links: 10
  noise_w: 1
  max_power_w: 1
rule: wmmse
slots: 100
trials: 10000
measure: {from_slot: 100}
