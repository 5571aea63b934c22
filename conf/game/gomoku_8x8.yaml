# Five in a row on a chessboard
name: mnk
rows: 8
cols: 8
k: 5
