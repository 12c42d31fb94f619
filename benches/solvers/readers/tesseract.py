"""Stock OCR: Tesseract's English model through its C API, held to the puzzle's characters."""

import ctypes
import ctypes.util
import weakref
from ctypes import c_void_p

import cv2
import numpy as np

ALPHABETS = {"digits": "123456", "letters": "ABCDEF"}
RAW_LINE = 13
HEIGHT, BORDER = 28, 4


class Tesseract:
    def __init__(self, variant, effort):
        self.alphabet = ALPHABETS[variant.pack][: 6 if variant.kind == "sudoku6" else 4]
        self.library = ctypes.CDLL(ctypes.util.find_library("tesseract"))
        self.library.TessBaseAPICreate.restype = c_void_p
        self.library.TessBaseAPIGetUTF8Text.restype = c_void_p
        self.handle = c_void_p(self.library.TessBaseAPICreate())
        weakref.finalize(self, self.library.TessBaseAPIDelete, self.handle)
        if self.call("Init3", None, b"eng"):
            raise RuntimeError("Tesseract has no English model")
        self.call("SetPageSegMode", RAW_LINE)
        self.call("SetVariable", b"tessedit_char_whitelist", self.alphabet.encode())
        self.call("SetVariable", b"tessedit_do_invert", b"0")

    def call(self, name, *arguments):
        return getattr(self.library, f"TessBaseAPI{name}")(self.handle, *arguments)

    def read(self, clues):
        scores = np.zeros((len(clues.cells), len(self.alphabet)), np.float32)
        for row, cell in zip(scores, clues.cells, strict=True):
            text, confidence = self.recognise(tidy(cell))
            for character in text:
                row[self.alphabet.index(character)] += (0.5 + confidence) / len(text)
        return scores

    def recognise(self, image):
        height, width = image.shape
        self.call("SetImage", image.tobytes(), width, height, 1, width)
        pointer = c_void_p(self.call("GetUTF8Text"))
        text = ctypes.string_at(pointer).decode()
        self.library.TessDeleteText(pointer)
        return "".join(text.split()), self.call("MeanTextConf") / 100


def tidy(cell):
    left, top, width, height = cv2.boundingRect((cell > 127).view(np.uint8))
    size = max(1, round(width * HEIGHT / height)), HEIGHT
    small = cv2.resize(
        cell[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA
    )
    return ~np.pad(small, BORDER)
