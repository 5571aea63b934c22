# Alpha-beta with the evaluator in my_eval.py
evaluator: my_eval.py:score
depth: 4
