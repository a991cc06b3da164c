"""From the neighbours' votes to shares and a winner."""

import numpy as np


def equal_weights(ids: np.ndarray) -> np.ndarray:
    """One vote for each neighbour and none for padding; each row adds up to 1, or to 0 if it has no neighbour."""
    present = ids >= 0
    return present / np.maximum(present.sum(axis=1, keepdims=True), 1)


def shares_of(votes: np.ndarray, weights: np.ndarray, classes: int) -> np.ndarray:
    """(targets, classes): the sum of the weights that vote for each class."""
    cells = np.arange(len(votes))[:, None] * classes + votes
    return np.bincount(cells.ravel(), weights.ravel(), len(votes) * classes).reshape(len(votes), classes)


def majority(votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The class with the largest share. Of several, the one that the nearest neighbour among them votes for."""
    backing = np.take_along_axis(shares, votes, axis=1)
    first_winner = (backing >= shares.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    return votes[np.arange(len(votes)), first_winner]
