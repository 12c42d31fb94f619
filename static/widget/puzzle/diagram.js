/** The styles of the diagrams that explain a rule. They lie over the board. */
export const DIAGRAM_STYLE = `
  [part=example] {
    z-index: 1;
    display: flex;
    flex-wrap: wrap;
    place-content: center;
    align-items: center;
    gap: 12px;
    border-radius: 6px;
    background: var(--paper);
  }
  .diagram {
    flex: 0 0 min(var(--columns) * 40px, 42%);
    outline: 1px solid var(--line);
  }
  .diagram > * {
    aspect-ratio: 1;
    outline: 1px solid var(--line);
    outline-offset: -0.5px;
  }
  .diagram > .answer {
    --symbol: var(--accent);
    z-index: 1;
    outline: 2px solid var(--accent);
  }
  .answer > canvas {
    animation: appear 1.5s 3;
  }
  .diagram > * > * {
    position: absolute;
    width: 100%;
    height: 100%;
  }
`;
