# Isolation on the board of Udacity's course since 2018
name: isolation
rows: 9
cols: 11
