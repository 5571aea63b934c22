# What every experiment starts from. An experiment file or an override may change any of it.
defaults:
  - _self_
  - experiment: quickstart

description: ""
seed: 0
scale: 1 # multiplies every study's repeats or pairs
out: null # runs/<experiment>-<hash of the config>
guard:
  nodes: 1000000000 # stops a search that has no node or time limit
  hang_seconds: 60 # fails a trial whose plug-in makes no progress for this long
ray:
  address: null # a private Ray on this machine; HOST:PORT or auto joins a cluster
  workers: null # one for each usable core; 0 runs in this process
