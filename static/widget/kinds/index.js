// One line for each kind of puzzle. Its strings go in static/lang/en.json, which other languages fall back to.
import "./match.js";
import "./sudoku.js";
