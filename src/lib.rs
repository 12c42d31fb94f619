mod puzzle;
mod render;
