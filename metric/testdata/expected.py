"""Prints expected.jsonl: random inputs, and what scikit-learn and SciPy make of them."""

import json
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier


def agreement(seed: int, nodes: int, classes: int, communities: int, noise: float) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    truth = (classes * random.random(nodes) ** 2).astype(int)
    found = np.where(random.random(nodes) < noise, random.integers(communities, size=nodes), truth % communities)
    table = metrics.cluster.contingency_matrix(truth, found)
    want = {
        mean: metrics.normalized_mutual_info_score(truth, found, average_method=mean)
        for mean in ("arithmetic", "geometric", "max")
    }
    want["ami"] = metrics.adjusted_mutual_info_score(truth, found)
    want["ari"] = metrics.adjusted_rand_score(truth, found)
    want["acc"] = table[linear_sum_assignment(table, maximize=True)].sum() / nodes
    want["auc"] = metrics.roc_auc_score(truth == 0, 3 - found)
    return {"truth": truth.tolist(), "found": found.tolist(), "want": want}


def classification(seed: int, overlap: float, scales: list[float]) -> dict[str, Any]:
    """Trains on the first half of the nodes, and tests on the rest."""
    random, nodes, labels = np.random.default_rng(seed), 240, 4
    half = nodes // 2
    has = np.eye(labels, dtype=bool)[random.integers(labels, size=nodes)] | (random.random((nodes, labels)) < overlap)
    signal = has @ random.normal(size=(labels, len(scales)))
    vectors = np.round((signal + random.normal(2, 1.2, size=signal.shape)) * scales, 2)
    model = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-10))
    odds = model.fit(vectors[:half], has[:half]).decision_function(vectors[half:])
    given = (-odds).argsort(axis=1).argsort(axis=1) < has[half:].sum(axis=1, keepdims=True)
    want = {mean: metrics.f1_score(has[half:], given, average=mean) for mean in ("micro", "macro")}
    return {"vectors": vectors.tolist(), "labels": [np.flatnonzero(row).tolist() for row in has], "want": want}


def main() -> None:
    shapes = [(30, 3, 4, 0.5), (200, 2, 2, 0.3), (300, 40, 7, 0.4), (300, 6, 90, 0.8), (600, 150, 150, 1.0),
              (600, 60, 50, 0.7), (1500, 3, 5, 0.9)]
    cases = [agreement(seed, *shape) for seed, shape in enumerate(shapes)]
    cases += [classification(0, 0, [1] * 5), classification(1, 0.2, [0.1, 1, 1, 10, 1000, 1])]
    for case in cases:
        print(json.dumps(case, separators=(",", ":")))


if __name__ == "__main__":
    main()
