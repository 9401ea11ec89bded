# Path losses and targets from spreadsheets, whose labels name the links in the results.
model: power-control
network:
  path_loss_db: data/campus-loss.csv   # a row for each receiver; inf for no coupling
  target_sir_db: data/campus-targets.csv   # matched to the links by name, in any order
  bandwidth_hz: 180e3
  max_power_dbm: 23
