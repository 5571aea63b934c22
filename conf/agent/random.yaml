# Any legal move
algorithm: random
