"""Fits scikit-learn's trees to the rows that forest.ts wrote, and prints their CPU time and accuracy."""

import json
import sys
import time

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

job = json.load(sys.stdin)
train, test = (np.array(job[part]["inputs"], dtype=np.float32) for part in ("train", "test"))
results = {}
for kind, Forest in (("forest", RandomForestClassifier), ("extra-trees", ExtraTreesClassifier)):
    results[kind] = []
    for seed in range(job["rounds"]):
        start = time.process_time()
        forest = Forest(job["trees"], random_state=seed).fit(train, job["train"]["targets"])
        seconds = time.process_time() - start
        results[kind].append({"seconds": seconds, "accuracy": forest.score(test, job["test"]["targets"])})
print(json.dumps(results))
