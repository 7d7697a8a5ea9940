"""A classifier of your own: personalised PageRank from each class. Run this file, or from its folder:

graphval validate ... --classifier own_classifier:PageRank --parameter steps=5
"""

from dataclasses import dataclass

import numpy as np

import graphval as gv


@dataclass
class PageRank:
    steps: int = 10
    name = "pagerank"

    def fit(self, view, train, seed):
        """Learn from the examples at the positions `train`. Draw any random numbers from `seed`."""
        examples = [view.classes[code] for code in view.codes[train]]
        return PageRankModel(self.steps, {value: examples.count(value) / len(examples) for value in view.classes})


@dataclass
class PageRankModel:
    steps: int
    shares: dict

    def infer(self, view):
        """`view` may show other classes than the one fitted on, so go by their values, not their codes."""
        classes = tuple(sorted({*self.shares, *view.classes}))
        sources = np.zeros((len(view), len(classes)))
        for code, value in enumerate(view.classes):
            sources[view.codes == code, classes.index(value)] = 1
        links = view.links.matrix  # row i holds the neighbours that node i learns from
        strength = np.maximum(links.sum(axis=0), 1e-12)[:, None]
        scores = sources
        for _ in range(self.steps):
            scores = 0.15 * sources + 0.85 * (links @ (scores / strength))
        reached = scores.any(axis=1)
        scores[~reached] = [self.shares.get(value, 0) for value in classes]
        return gv.Inference(classes=classes, probabilities=scores / scores.sum(axis=1, keepdims=True), reached=reached)


if __name__ == "__main__":
    gv.check_classifier(PageRank())
    made = gv.generate(nodes=2000)
    network = gv.Network.from_frames(made.nodes, made.edges, target="label")
    result = gv.validate(network, classifier=PageRank())
    print(f"{result.classifier}: at most {result.max_errors} of {result.working} predictions are wrong")
