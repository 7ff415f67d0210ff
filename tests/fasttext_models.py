"""Training of a small language identifier in fastText's file format."""

import struct

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

_LOSS_CODES = {"hs": 1, "softmax": 3}


def train_identifier(path, texts_by_label, loss="softmax"):
    """Write a bag-of-words model to `path`. The loss `hs` takes exactly two labels."""
    labels = list(texts_by_label)
    texts = [text for label in labels for text in texts_by_label[label]]
    targets = [index for index, label in enumerate(labels) for _ in texts_by_label[label]]
    vectoriser = TfidfVectorizer(analyzer=str.split, use_idf=False, norm="l1")
    classifier = LogisticRegression(C=1e4, fit_intercept=False)
    weights = classifier.fit(vectoriser.fit_transform(texts), targets).coef_.T
    if len(labels) == 2:
        weights = np.hstack([-weights, weights]) / 2
    # The root of a Huffman tree of two labels gives the probability of the more frequent one.
    output_matrix = np.eye(len(labels)) if loss == "softmax" else np.array([[1, -1], [0, 0]])
    words = list(vectoriser.get_feature_names_out())
    entries = [(word, 1, 0) for word in words]
    entries += [(f"__label__{label}", 100 - index, 1) for index, label in enumerate(labels)]
    arguments = len(labels), 5, 5, 1, 5, 1, _LOSS_CODES[loss], 3, 0, 0, 0, 100, 1e-4
    content = struct.pack("<14id", 793712314, 12, *arguments)
    content += struct.pack("<3i2q", len(entries), len(words), len(labels), len(texts), -1)
    for text, count, entry_type in entries:
        content += text.encode() + struct.pack("<xqb", count, entry_type)
    for matrix in (weights, output_matrix):
        content += struct.pack("<?2q", False, *matrix.shape) + matrix.astype("<f4").tobytes()
    path.write_bytes(content)
    return str(path)
