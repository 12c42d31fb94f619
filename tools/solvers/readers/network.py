"""A small convolutional network, trained at each run on labelled puzzles of one pack."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pictures import sheet, shrink
from programs import Variant, training_examples

SIDE = 40
LAYERS = [(4, 2, 16), (3, 2, 32), (3, 1, 48), (3, 2, 64), (3, 1, 128)]  # kernel, stride, channels
PUZZLES = {
    ("sudoku", "off"): 60,
    ("sudoku", "normal"): 500,
    ("sudoku", "strong"): 1200,
    ("sudoku6", "normal"): 100,
    ("sudoku6", "strong"): 300,
}
EPOCHS, BATCH, PEAK_RATE = 4, 32, 3e-3
JITTER = 2


class Network:
    def __init__(self, variant, training_scale):
        is_easy = variant.view == "cleaned" and len(sheet(variant.pack)) < 10
        self.layers = trained(variant.pack, variant.view, training_scale * (0.4 if is_easy else 1))

    def read(self, clues):
        return forward(self.layers, shrink(clues.cells, SIDE))[:, clues.symbols]


class Convolution:
    def __init__(self, inputs, kernel, stride, outputs, rng):
        self.kernel, self.stride = kernel, stride
        fan_in = kernel * kernel * inputs
        weights = rng.normal(0, np.sqrt(2 / fan_in), (fan_in, outputs))
        self.weights, self.bias = Adam(weights), Adam(np.zeros(outputs))

    def forward(self, images):
        patches = sliding_window_view(images, (self.kernel, self.kernel), (1, 2))
        patches = patches[:, :: self.stride, :: self.stride].transpose(0, 1, 2, 4, 5, 3)
        self.images, self.shape = images, patches.shape
        self.patches = patches.reshape(-1, len(self.weights.value))
        return (self.patches @ self.weights.value + self.bias.value).reshape(*self.shape[:3], -1)

    def backward(self, gradient):
        """The gradient for the previous layer's output, through the ReLU between them."""
        by_patch = (gradient @ self.weights.value.T).reshape(self.shape)
        by_pixel = np.zeros_like(self.images)
        span = self.stride * self.shape[1]
        for y, x in np.ndindex(self.kernel, self.kernel):
            rows, columns = slice(y, y + span, self.stride), slice(x, x + span, self.stride)
            by_pixel[:, rows, columns] += by_patch[:, :, :, y, x]
        return (by_pixel * (self.images > 0)).reshape(-1, self.images.shape[-1])

    def learn(self, gradient, rate):
        self.weights.step(self.patches.T @ gradient, rate)
        self.bias.step(np.ones(len(gradient), np.float32) @ gradient, rate)


class Adam:
    def __init__(self, value):
        self.value = value.astype(np.float32)
        self.mean, self.square = np.zeros_like(self.value), np.zeros_like(self.value)
        self.steps = 0

    def step(self, gradient, rate):
        self.steps += 1
        # The small constants keep the averages from becoming subnormal floats, which are slow.
        self.mean += 0.1 * (gradient + 1e-20 - self.mean)
        self.square += 0.01 * (gradient * gradient + 1e-16 - self.square)
        unbiased = (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.value -= rate * unbiased * self.mean / np.sqrt(self.square)


def forward(layers, cells):
    images = cells[..., None] / np.float32(255) - 0.25
    for layer in layers[:-1]:
        images = np.maximum(layer.forward(images), 0)
    return layers[-1].forward(images).reshape(len(cells), -1)


def training_set(pack, view, training_scale):
    puzzles = [
        (shrink(cells, SIDE), symbols)
        for (kind, level), count in PUZZLES.items()
        for cells, symbols in training_examples(
            Variant(kind, pack, level, view), int(count * training_scale)
        )
    ]
    return map(np.concatenate, zip(*puzzles, strict=True))


@cache
def trained(pack, view, training_scale):
    rng = np.random.default_rng(0)
    layers, inputs = [], 1
    for kernel, stride, outputs in [*LAYERS, (1, 1, len(sheet(pack)))]:
        layers.append(Convolution(inputs, kernel, stride, outputs, rng))
        inputs = outputs

    cells, symbols = training_set(pack, view, training_scale)
    cells = np.pad(cells, [(0, 0), (JITTER, JITTER), (JITTER, JITTER)], "edge")
    order = np.concatenate([rng.permutation(len(cells)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // BATCH)
    rates = np.interp(np.linspace(0, 1, len(batches)), [0, 0.1, 1], [0, PEAK_RATE, 0])
    for batch, rate in zip(batches, rates.tolist(), strict=True):
        y, x = rng.integers(2 * JITTER + 1, size=2)
        logits = forward(layers, cells[batch, y : y + SIDE, x : x + SIDE])
        exponentials = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -20))
        gradient = exponentials / exponentials.sum(1, keepdims=True)
        gradient[np.arange(len(batch)), symbols[batch]] -= 1
        for layer in reversed(layers):
            earlier = None if layer is layers[0] else layer.backward(gradient)
            layer.learn(gradient, rate)
            gradient = earlier
    return layers
